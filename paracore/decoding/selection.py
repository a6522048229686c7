"""From candidates to a short list that is faithful, then fluent, then varied."""

import collections
import dataclasses
import functools
import logging
from collections.abc import Sequence

from paracore.metrics.entailment import Entailment
from paracore.metrics.lexical import bare_words
from paracore.nn.hub import MissingModelError

log = logging.getLogger("sowreap")

_MIN_SIMILARITY = 0.70  # See "The meaning filter" in docs/architecture.md.
_MIN_ENTAILMENT = 0.5
_VARIETY = 1.0


@dataclasses.dataclass(eq=False)
class Candidate:
    text: str  # Natural text.
    styled: str = ""  # As the user will see it.
    score: float = 0.0
    order: Sequence[int] = ()
    rules: Sequence[str] = ()
    merit: float = 0.0  # What ranking goes by.
    similarity: float = 0.0

    @functools.cached_property
    def words(self) -> list[str]:
        return bare_words(self.text)

    @functools.cached_property
    def runs(self) -> set[tuple[str, ...]]:
        padded = ["", *self.words, ""]
        return {tuple(padded[i : i + n]) for n in (2, 3) for i in range(len(padded) - n + 1)}

    def likeness(self, other: "Candidate") -> float:
        return 2 * len(self.runs & other.runs) / (len(self.runs) + len(other.runs))


@dataclasses.dataclass
class Pool:
    """One sentence's candidates, and a count of those rejected, by reason."""

    source: Candidate
    waiting: list[Candidate] = dataclasses.field(default_factory=list)
    chosen: list[Candidate] = dataclasses.field(default_factory=list)
    rejected: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)

    def reject(self, candidate: Candidate, reason: str) -> None:
        self.waiting.remove(candidate)
        self.rejected[reason] += 1

    def reject_dissimilar(self) -> None:
        for candidate in [c for c in self.waiting if c.similarity < _MIN_SIMILARITY]:
            self.reject(candidate, "strayed too far from the source")

    def next_best(self) -> Candidate:
        """The best by merit, less its likeness to the source or to what is already chosen."""
        seen = [self.source, *self.chosen]
        return max(self.waiting, key=lambda c: c.merit - _VARIETY * max(map(c.likeness, seen)))

    def choose(self, candidate: Candidate) -> None:
        self.waiting.remove(candidate)
        self.chosen.append(candidate)
        for twin in [c for c in self.waiting if c.words == candidate.words]:
            self.reject(twin, "duplicated another")


class Selector:
    def __init__(self, entailment_model: str):
        self._model = entailment_model

    @functools.cached_property
    def entailment(self) -> Entailment | None:
        try:
            return Entailment(self._model)
        except MissingModelError as error:
            log.warning("warning: going on without the entailment check: %s", error)
            return None

    def fill(self, pools: Sequence[Pool], count: int) -> None:
        """Chooses up to `count` in each pool. Entailment is costly, so it is checked lazily."""
        while open_pools := [p for p in pools if p.waiting and len(p.chosen) < count]:
            best = [pool.next_best() for pool in open_pools]
            pairs = [(pool.source.text, c.text) for pool, c in zip(open_pools, best, strict=True)]
            passed = (
                self.entailment.both_ways(pairs, _MIN_ENTAILMENT)
                if self.entailment
                else [True] * len(pairs)
            )
            for pool, candidate, entailed in zip(open_pools, best, passed, strict=True):
                if entailed:
                    pool.choose(candidate)
                else:
                    pool.reject(candidate, "failed two-way entailment")
