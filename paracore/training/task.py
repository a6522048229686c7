"""The interface that a model implements in order to be trained."""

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
Inspection = tuple[dict[str, float], list[str]]  # The metrics, and sample outputs to read.


class Position(NamedTuple):
    """A place in the training stream: `batch` batches after it began afresh at block `block`."""

    block: int = 0
    batch: int = 0


class StepContext(NamedTuple):
    """The values, other than the batch, that vary from one training step to the next."""

    key: jax.Array  # The step's random key, which is the same on every device.
    rows: jax.Array  # The rows' places in the whole batch, for `Dropout`.
    progress: jax.Array  # The share of the steps already done.


class Loss(NamedTuple):
    """A batch's losses as sums, not means: the trainer adds them across devices, then divides."""

    total: jax.Array
    weight: jax.Array  # The number of subwords or words that `total` is summed over.
    parts: dict[str, jax.Array]


@dataclasses.dataclass
class Data:
    """A task's examples.

    Attributes:
        fingerprint: A hash of the data, so that a run resumes only on the data that it began with.
        train: A function from a block's number, which is below `blocks_per_epoch`, to its examples.
            The random generator that it is given differs in each epoch.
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
        """Yields endless batches, each with the position after it. They depend only on `start`."""

    def dev(self) -> Iterator[Batch]: ...


class Task(abc.ABC):
    """A model's data and loss. Each task inherits from this alone, and is built from its config."""

    config: ConfigDict
    data: Data
    spec: dict[str, Any]  # The JSON from which the model is rebuilt, including its `kind`.
    vocabulary: bytes | None = None
    relatives: tuple[str, ...] = ()  # Other kinds of model that share some of our weights.
    frozen: Any = None  # The loss reads these arrays, but training leaves them alone.

    @abc.abstractmethod
    def initial_params(self, seed: int) -> Params: ...

    @abc.abstractmethod
    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        """Returns the loss, to which rows of zeros must add nothing. On dev, `context` is None."""

    @abc.abstractmethod
    def inspect(self, params: Params) -> Inspection:
        """Decodes some of the dev set. The trainer calls this at each evaluation."""
