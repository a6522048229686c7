"""Classifier-free guidance (Ho and Salimans 2022), for a model trained with constraint dropout."""

import dataclasses
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from paracore.search.interfaces import Array, StepModel


def _by_beam(x: Array) -> Array:
    """Turns [2 * B, K, ...] into [B, K, 2, ...], so both halves are reordered with the beams."""
    return jnp.stack(jnp.split(x, 2), axis=2)


@dataclasses.dataclass(frozen=True)
class Guided:
    """A model that runs each row with and without its constraints, and amplifies the difference.

    `batch["guidance"]` says by how much; 0 gives the model's own distribution.
    """

    model: StepModel
    unsteered: Callable[[Any], Any]  # This returns a batch's model inputs without the constraints.

    @property
    def start_id(self) -> int:
        return self.model.start_id

    @property
    def end_id(self) -> int:
        return self.model.end_id

    def start(self, params: Any, batch: Any, beams: int, length: int) -> tuple[Any, Any]:
        both = {n: jnp.concatenate([batch[n], x]) for n, x in self.unsteered(batch).items()}
        shared, own = self.model.start(params, both, beams, length)
        return (shared, batch["guidance"][:, None, None]), jax.tree.map(_by_beam, own)

    def step(
        self, params: Any, shared: Any, own: Any, tokens: Array, position: Array
    ) -> tuple[Array, Any, Any]:
        inner, weight = shared
        own = jax.tree.map(lambda x: jnp.concatenate([x[:, :, 0], x[:, :, 1]]), own)
        logits, inner, own = self.model.step(params, inner, own, jnp.tile(tokens, (2, 1)), position)
        steered, plain = jnp.split(logits, 2)
        return steered + weight * (steered - plain), (inner, weight), jax.tree.map(_by_beam, own)
