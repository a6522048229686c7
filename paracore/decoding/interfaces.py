"""What the decoder asks of a model, and of a constraint."""

import dataclasses
from typing import Any, Protocol

import jax
from flax import linen as nn

Array = jax.Array


class StepModel(Protocol):
    """State comes in two parts. Search leaves `shared` alone, and reorders `own` with the beams,
    so each array of `own` must start with the axes [B, K]."""

    @property
    def start_id(self) -> int: ...

    @property
    def end_id(self) -> int: ...

    def start(self, params: Any, batch: Any, beams: int, length: int) -> tuple[Any, Any]:
        """Encodes the batch; returns `shared` and `own`, with room for `length` steps."""

    def step(
        self, params: Any, shared: Any, own: Any, tokens: Array, position: Array
    ) -> tuple[Array, Any, Any]:
        """Reads each beam's last token [B, K]; returns logits [B, K, V], `shared` and `own`."""


@dataclasses.dataclass(frozen=True)
class FlaxStepModel:
    """A Flax module with `start` and `step` methods, as a `StepModel`."""

    module: nn.Module
    start_id: int
    end_id: int

    def start(self, params: Any, *args: Any) -> Any:
        return self.module.apply({"params": params}, *args, method="start")

    def step(self, params: Any, *args: Any) -> Any:
        return self.module.apply({"params": params}, *args, method="step")


class Constraint:
    """Steers each hypothesis by its own history. This base class changes nothing.

    A constraint reads its request from the batch. Its state's arrays start with [B, K].
    """

    def start(self, batch: Any, beams: int) -> Any:
        return ()

    def adjust(self, batch: Any, state: Any, log_probs: Array) -> Array:
        """The scores [B, K, V] that search goes by; minus infinity forbids a piece."""
        return log_probs

    def advance(self, batch: Any, state: Any, tokens: Array) -> Any:
        return state
