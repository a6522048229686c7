"""What a model supplies in order to be trained."""

import abc
from collections.abc import Iterator
from typing import Any, NamedTuple

import jax

from paracore.batching import Batch

Params = dict[str, Any]


class Position(NamedTuple):
    """A place in the training stream: `batch` batches into block number `block`."""

    block: int = 0
    batch: int = 0


class Noise(NamedTuple):
    """What varies from one training step to the next, beside the batch."""

    key: jax.Array  # The same on every device.
    rows: jax.Array  # The rows' places in the whole batch, for `Dropout`.
    progress: jax.Array  # The share of the steps already done.


class Loss(NamedTuple):
    """Sums over a batch, never means: the trainer adds them across devices, then divides."""

    total: jax.Array
    weight: jax.Array  # The number of pieces or words that `total` is summed over.
    parts: dict[str, jax.Array]


class Task(abc.ABC):
    spec: dict[str, Any]  # JSON from which the model can be rebuilt.
    data_fingerprint: str
    vocabulary: bytes | None = None
    relatives: tuple[str, ...] = ()  # Other kinds of model whose weights are a part of ours.
    frozen: Any = None  # Arrays that the loss reads but training leaves alone.

    @abc.abstractmethod
    def initial_params(self, seed: int) -> Params: ...

    @abc.abstractmethod
    def loss(self, params: Params, frozen: Any, batch: Any, noise: Noise | None) -> Loss:
        """Rows of zeros must add nothing. `noise` is None on the dev set."""

    @abc.abstractmethod
    def train_batches(self, start: Position) -> Iterator[tuple[Position, Batch]]:
        """Endless batches, each with the position after it; the same for the same `start`."""

    @abc.abstractmethod
    def dev_batches(self) -> Iterator[Batch]: ...

    @abc.abstractmethod
    def inspect(self, params: Params) -> tuple[dict[str, float], list[str]]:
        """Decodes some of the dev set; returns measures, and sample outputs to read."""
