"""What a model supplies in order to be trained."""

import abc
import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import jax
import numpy as np
from ml_collections import ConfigDict

from paracore.runtime.batching import Batch

Params = dict[str, Any]
Example = Mapping[str, Sequence[int]]
Inspection = tuple[dict[str, float], list[str]]  # These are measures, and sample outputs to read.


class Position(NamedTuple):
    """A place in the training stream: `batch` batches into block number `block`."""

    block: int = 0
    batch: int = 0


class StepContext(NamedTuple):
    """What varies from one training step to the next, beside the batch."""

    key: jax.Array  # The same on every device.
    rows: jax.Array  # The rows' places in the whole batch, for `Dropout`.
    progress: jax.Array  # The share of the steps already done.


class Loss(NamedTuple):
    """Sums over a batch, never means: the trainer adds them across devices, then divides."""

    total: jax.Array
    weight: jax.Array  # The number of subwords or words that `total` is summed over.
    parts: dict[str, jax.Array]


@dataclasses.dataclass
class Data:
    """A task's examples.

    Attributes:
        fingerprint: Changes with the data, so that a run resumes only on its own.
        train: Gives the examples of a block under `blocks_per_epoch`. Its random generator differs
            in each epoch.
        widths: A feature is padded to its bucket's length times its entry here, by default 1.
        packs: Whether a row holds several examples.
    """

    fingerprint: str
    train: Callable[[int, np.random.Generator], list[Example]]
    dev: Callable[[], list[Example]]
    blocks_per_epoch: int = 1
    widths: Mapping[str, float] = dataclasses.field(default_factory=dict)
    packs: bool = False


class Batches(Protocol):
    def train(self, start: Position) -> Iterator[tuple[Position, Batch]]:
        """Yields endless batches, each with the position after it; the same for the same `start`."""

    def dev(self) -> Iterator[Batch]: ...


class Task(abc.ABC):
    """Each task inherits from this alone, and is built from its config."""

    config: ConfigDict
    data: Data
    spec: dict[str, Any]  # The model can be rebuilt from this JSON, which has its `kind`.
    vocabulary: bytes | None = None
    relatives: tuple[str, ...] = ()  # The weights of these other kinds are a part of ours.
    frozen: Any = None  # The loss reads these arrays, but training leaves them alone.

    @abc.abstractmethod
    def initial_params(self, seed: int) -> Params: ...

    @abc.abstractmethod
    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        """Rows of zeros must add nothing. `context` is None on the dev set."""

    @abc.abstractmethod
    def inspect(self, params: Params) -> Inspection:
        """Decodes some of the dev set, at each evaluation."""
