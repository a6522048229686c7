"""The key/value cache of transformer decoders.

All beams of a row share one cache, in which step t owns slots t*K to (t+1)*K. Each beam keeps
a mask of the slots that its ancestors wrote, so reordering the beams copies no keys or values.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from paracore.nn.layers import MASKED, Array, KeyValue


class Cache(NamedTuple):
    memories: list[KeyValue]  # Each layer's projection of the encoder's output.
    memory_bias: Array
    written: list[KeyValue]  # Each layer's own keys and values, in T * K slots.


def start(
    memories: list[KeyValue], memory_bias: Array, beams: int, length: int
) -> tuple[Cache, Array]:
    """Returns an empty cache and the beams' masks [B, K, T * K]."""
    batch, heads, _, width = memories[0][1].shape
    empty = jnp.zeros((batch, heads, length * beams, width))
    cache = Cache(memories, memory_bias, [(empty.swapaxes(2, 3), empty)] * len(memories))
    return cache, jnp.zeros((batch, beams, length * beams), bool)


def claim(visible: Array, position: Array) -> tuple[Array, Array]:
    """Adds this step's slot to each beam's mask; returns the masks and their attention bias."""
    _, beams, slots = visible.shape
    visible |= jnp.arange(slots) == position * beams + jnp.arange(beams)[:, None]
    return visible, jnp.where(visible, 0.0, MASKED)[:, None]


def write(written: KeyValue, new: KeyValue, position: Array) -> KeyValue:
    slot = position * new[1].shape[2]
    keys = jax.lax.dynamic_update_slice_in_dim(written[0], new[0], slot, axis=3)
    return keys, jax.lax.dynamic_update_slice_in_dim(written[1], new[1], slot, axis=2)
