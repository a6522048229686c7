"""A training loss that estimates the softmax over a large vocabulary from a small part of it."""

from collections.abc import Callable

import jax
import jax.numpy as jnp

from paracore.nn.layers import MASKED, Array, SubwordBias


def sampled_cross_entropy(
    states: Array,
    targets: Array,
    own: Array,
    vectors_of: Callable[[Array], Array],
    by_frequency: Array,
    size: int,
    key: Array,
    bias: SubwordBias | None = None,
) -> Array:
    """Returns the loss [B, T] of `targets`, with the normaliser summed over about `size` subwords.

    The sum is exact over the commonest subwords and each row's targets, `own` subwords [B, S] and
    biased subwords. An evenly spaced sample, at a random offset, covers the rest of `by_frequency`.
    No row depends on another, so the loss is the same however a batch is split over devices.
    """
    common = size * 5 // 8
    rare, drawn = len(by_frequency) - common, size - common
    stride = rare / drawn
    picks = common + ((jnp.arange(drawn) + jax.random.uniform(key)) * stride).astype(jnp.int32)
    shared = jnp.concatenate([by_frequency[:common], by_frequency[picks]])
    own = jnp.concatenate([targets, own, *([bias.subwords] if bias else [])], axis=1)

    weight = jnp.where(jnp.arange(size) < common, 0.0, jnp.log(stride))
    weight = jnp.where((own[..., None] == shared).any(1), MASKED, weight)
    repeated = jnp.tril(own[..., None] == own[:, None], -1).any(-1)
    flat = states.reshape(-1, states.shape[-1]) @ vectors_of(shared).T
    shared_logits = flat.reshape(*targets.shape, size) + weight[:, None]
    own_logits = jnp.einsum("btd,bsd->bts", states, vectors_of(own))
    own_logits += bias.of(own) if bias else 0
    normaliser = jnp.logaddexp(
        jax.nn.logsumexp(shared_logits, axis=-1),
        jax.nn.logsumexp(jnp.where(repeated[:, None], MASKED, own_logits), axis=-1),
    )
    return normaliser - jnp.diagonal(own_logits, axis1=1, axis2=2)
