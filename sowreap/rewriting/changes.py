"""What rewriting a document gives back."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Change:
    """A reworded sentence, with its markup. `line` is where it starts in the original, from 1."""

    line: int
    before: str
    after: str
    quality: float  # The judge's probability that `after` could stand in for `before`.


@dataclasses.dataclass(frozen=True)
class Unchanged:
    """A sentence that stayed as it was, and why."""

    line: int
    text: str
    reason: str


@dataclasses.dataclass(frozen=True)
class Rewritten:
    """The new document. Headings, quotations and fragments are in neither list of sentences."""

    text: str
    changes: list[Change]
    unchanged: list[Unchanged]

    @property
    def stayed(self) -> int:
        """The number of sentences that stayed as they were."""
        return len(self.unchanged)

    def summary(self) -> str:
        total = len(self.changes) + self.stayed
        if not total:
            return "the document has no sentence to reword"
        noun = "sentence" if total == 1 else "sentences"
        return f"{len(self.changes)} of {total} {noun} changed, and {self.stayed} stayed"
