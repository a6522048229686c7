"""What the rows of every format have in common, and what a format must be able to do."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol


@dataclasses.dataclass(frozen=True)
class Slot:
    """The characters `start:end` of a text, and their annotation as the format writes it."""

    start: int
    end: int
    tag: str

    def moved(self, distance: int) -> "Slot":
        return Slot(self.start + distance, self.end + distance, self.tag)


@dataclasses.dataclass(frozen=True)
class Example:
    """One row of the input, with its text free of any annotation."""

    place: str  # Where a message says that it is, such as `line 7`.
    text: str
    label: str | None = None
    slots: tuple[Slot, ...] = ()
    is_original: bool = True  # An earlier run's new rows are kept, but not paraphrased again.
    error: str | None = None  # Why it cannot be paraphrased. It is kept all the same.

    @property
    def is_usable(self) -> bool:
        return self.is_original and self.error is None


@dataclasses.dataclass(frozen=True)
class Addition:
    """A paraphrase that is to become a new row."""

    text: str
    slots: tuple[Slot, ...]
    quality: float


Additions = Iterable[Sequence[Addition]]  # What each example of a data set gains, in order.


class Dataset(Protocol):
    def examples(self) -> Iterator[Example]:
        """Yields every row. Each call starts again from the first."""

    def can_hold(self, example: Example, addition: Addition) -> bool:
        """Tells whether the format can write the new row so that it reads back the same."""


class StoredDataset(Dataset, Protocol):
    def write(self, output: str, additions: Additions) -> None:
        """Writes every row and the new ones. `output` is replaced only once it is complete."""
