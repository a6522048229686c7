"""The interfaces that a model and a constraint present to the decoder."""

import dataclasses
from typing import Any, Generic, Protocol, TypedDict, TypeVar

import jax
from flax import linen as nn

Array = jax.Array


class SearchBatch(TypedDict):
    """The fields of a batch that the search reads. The model's own inputs lie beside them."""

    limit: Array  # [B]: the most subwords in each output, with the end marker.
    seed: Array  # [B]: each row's random seed, for sampling.
    source: Array  # [B, N]: the subwords of the source alone.
    biased: Array  # [B, N]: the subwords that have a logit bias.
    biases: Array  # [B, N]: the logit bias of each of those subwords.


B = TypeVar("B", bound=SearchBatch)


class StepModel(Protocol):
    """State comes in two parts. Search leaves `shared` alone, and reorders `own` with the beams,
    so each array of `own` must start with the axes [B, K]. It drops finished rows from both, so
    each of `shared` must start with B or, if all rows share it, 1."""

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


class SearchConstraint(Generic[B]):
    """Steers each hypothesis by its own history. This base class changes nothing.

    A constraint reads its request from the batch. Its state's arrays start with [B, K].
    """

    spare = 0  # The number of extra top subwords to try, since `grade` may forbid some.

    def start(self, batch: B, beams: int) -> Any:
        return ()

    def adjust(self, batch: B, state: Any, log_probs: Array) -> Array:
        """Returns the scores [B, K, V] that search ranks by; minus infinity forbids a subword."""
        return log_probs

    def propose(self, batch: B, state: Any, scores: Array) -> Array | None:
        """Returns subwords [B, K, P] to try however unlikely they are; -1 stands for none."""
        return None

    def grade(self, batch: B, state: Any, subwords: Array, log_probs: Array) -> Array | None:
        """Returns each candidate's level of progress [B, K, C]; a negative level forbids it.

        The beam is shared out among the levels, so that likelier hypotheses cannot crowd out those
        that have met more of the constraint.
        """
        return None

    def choose(
        self, params: Any, batch: B, claims: Array, tokens: Array, subwords: Array, position: Array
    ) -> Array:
        """Returns the indices [B, K] in `claims` [B, K * C] of the next beam's candidates."""
        return jax.lax.top_k(claims, subwords.shape[1])[1]

    def advance(self, batch: B, state: Any, tokens: Array) -> Any:
        return state
