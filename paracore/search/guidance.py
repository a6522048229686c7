"""Classifier-free guidance (Ho and Salimans 2022), for a model trained with constraint dropout."""

import dataclasses
from typing import Any

import jax
import jax.numpy as jnp

from paracore.search.interfaces import Array, StepModel

PLAIN = "plain_"  # Before an input's name, this names the same input without the constraints.


def _paired(tree: Any) -> Any:
    """Maps [2B, ...] to [B, 2, ...], so that a search keeps or drops a row's twins together."""
    return jax.tree.map(lambda x: x.reshape(-1, 2, *x.shape[1:]), tree)


def _unpaired(tree: Any) -> Any:
    return jax.tree.map(lambda x: x.reshape(-1, *x.shape[2:]), tree)


def _swapped(tree: Any) -> Any:
    """Swaps the axes of the twins and the beams."""
    return jax.tree.map(lambda x: x.swapaxes(1, 2), tree)


@dataclasses.dataclass(frozen=True)
class Guided:
    """Decodes each row with and without its constraints, and adds to the gap between the logits.

    `batch["guidance"]` is the multiple of the gap to add. All the model's state must have rows.
    """

    model: StepModel

    @property
    def start_id(self) -> int:
        return self.model.start_id

    @property
    def end_id(self) -> int:
        return self.model.end_id

    def start(self, params: Any, batch: Any, beams: int, length: int) -> tuple[Any, Any]:
        names = (name for name in batch if PLAIN + name in batch)
        twins = {name: jnp.stack([batch[name], batch[PLAIN + name]], 1) for name in names}
        shared, own = _paired(self.model.start(params, _unpaired(twins), beams, length))
        return (shared, batch["guidance"][:, None, None]), _swapped(own)

    def step(
        self, params: Any, shared: Any, own: Any, tokens: Array, position: Array
    ) -> tuple[Array, Any, Any]:
        shared, weight = shared
        shared, own = _unpaired((shared, _swapped(own)))
        stepped = self.model.step(params, shared, own, tokens.repeat(2, 0), position)
        logits, shared, own = _paired(stepped)
        guided = logits[:, 0] + weight * (logits[:, 0] - logits[:, 1])
        return guided, (shared, weight), _swapped(own)
