"""From candidates to a short list that the judge has passed and that is varied."""

import collections
import dataclasses
import functools
from collections.abc import Sequence

from paracore.decoding.wishes import Wishes
from paracore.metrics import lexical
from paracore.metrics.bleu import Bleu

MIN_QUALITY = 0.5  # By default.

# A candidate is worth its quality, less these for a BLEU of 100 with the source and with those
# already chosen. Many users read only the first, so that one gives up least quality for novelty.
_FIRST_LIKENESS_COST, _LIKENESS_COST = 0.1, 0.4
_FIRST_REORDERED = 0.1  # What it gains for being the only one in a new order.
_SPARE = 2  # Choosing needs so many more to have passed than are wanted.
_BLEU = Bleu()


@dataclasses.dataclass(eq=False)
class Candidate:
    text: str  # Natural text.
    styled: str = ""  # As the user will see it.
    draft: str = ""  # As the model wrote it, with placeholders.
    score: float = 0.0
    order: Sequence[int] | None = ()  # None if the model chose its own.
    rules: Sequence[str] = ()
    quality: float = 0.0
    similarity: float = 0.0
    misfit: float = 0.0  # With the soft controls, in units of quality.
    held: dict[str, bool] = dataclasses.field(default_factory=dict)  # Which of them it meets.

    def __post_init__(self) -> None:
        self.words = lexical.bare_words(self.text)
        self.likeness = functools.cache(self._likeness)

    def _likeness(self, text: str) -> float:
        """Sentence BLEU with a text, from 0 to 1."""
        return _BLEU.sentence(self.text, text) / 100


@dataclasses.dataclass
class Pool:
    """One sentence's candidates, and a count of those rejected, by reason."""

    source: Candidate
    wishes: Wishes = dataclasses.field(default_factory=Wishes)
    min_quality: float = MIN_QUALITY
    changes: int = 0  # How many the hard controls force, roughly in words.
    is_foreign: bool = False  # The source is not English.
    passed: list[Candidate] = dataclasses.field(default_factory=list)
    chosen: list[Candidate] = dataclasses.field(default_factory=list)
    rejected: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)

    def admit(self, candidate: Candidate) -> None:
        if candidate.quality >= self.min_quality:
            self.passed.append(candidate)
        else:
            self.rejected[f"had a quality under {self.min_quality:g}"] += 1

    def falls_short(self, count: int) -> bool:
        return len(self.passed) < count + _SPARE or not all(self.chosen[0].held.values())

    def is_reordered(self, candidate: Candidate) -> bool:
        return lexical.is_reordered(self.source.words, candidate.words)

    def _worth(self, candidate: Candidate) -> float:
        """Its quality, less its likeness to the source and to what is already chosen."""
        to_source = candidate.likeness(self.source.text)
        worth = candidate.quality - candidate.misfit
        if not self.chosen:
            return worth - _FIRST_LIKENESS_COST * to_source
        if self.is_reordered(candidate) and not any(map(self.is_reordered, self.chosen)):
            worth += _FIRST_REORDERED
        nearest = max(candidate.likeness(other.text) for other in self.chosen)
        return worth - _LIKENESS_COST * (to_source + nearest) / 2

    def choose(self, count: int) -> None:
        """Fills `chosen` afresh with up to `count` of those that passed, best first."""
        self.chosen, left = [], list(self.passed)
        while left and len(self.chosen) < count:
            best = max(left, key=self._worth)
            left.remove(best)
            self.chosen.append(best)
