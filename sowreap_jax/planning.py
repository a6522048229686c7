"""Which candidates to write for a sentence: each an order, and a push towards new words."""

import dataclasses
import itertools
import zlib
from collections.abc import Sequence

import numpy as np

from paracore.metrics.lexical import kendall_tau
from paracore.syntax.parser import Parse
from paracore.text import synonyms
from paracore.text.style import Sentence
from sowreap_jax.reap import Job
from sowreap_jax.reordering import Reordering

_AWAY, _TOWARDS = 3.0, 2.0  # In nats: from a source word, and to its synonym.
_SHARES = (1.5, 0.7, 1.0)  # By turns; a word is pushed with this chance times its trust.
_MOVEMENT = 0.8  # What an order's score gains by Kendall's tau falling to a half.
_SPREAD = 1.3  # Orders that score this much below the best are not worth writing.


@dataclasses.dataclass(frozen=True)
class Plan:
    job: Job
    rules: tuple[str, ...] = ()


@dataclasses.dataclass(frozen=True)
class Brief:
    """A sentence, as parsed and as REAP reads it, and how many paraphrases are wanted."""

    parse: Parse
    sentence: Sentence
    num: int
    seed: int

    @property
    def unchanged(self) -> Reordering:
        return Reordering(tuple(range(len(self.sentence.words))))

    def _pushes(self, share: float, rng: np.random.Generator) -> dict[str, float]:
        """Steers some of the words that have synonyms towards one of them."""
        pushes: dict[str, float] = {}
        for word, tag in zip(self.sentence.words, self.parse.tags, strict=True):
            options = synonyms.of(word) if not tag.startswith("NNP") else {}
            trust = np.array(list(options.values()))
            if options and rng.random() < share * trust.max():
                other = str(rng.choice(list(options), p=trust**2 / (trust**2).sum()))
                pushes[word] = -_AWAY
                pushes[other.capitalize() if word.istitle() else other] = _TOWARDS * options[other]
        return pushes

    def plan(self, index: int, reordering: Reordering, wording: int, share: float = 0) -> Plan:
        # The seed depends on the sentence, not on its place in the input.
        seed = zlib.crc32(f"{self.seed} {index} {self.parse.words}".encode()) >> 1
        pushes = self._pushes(share, np.random.default_rng(seed))
        opens_with_name = self.parse.tags[0].startswith("NNP")
        job = Job(self.sentence, reordering.order, wording, pushes, seed, opens_with_name)
        return Plan(job, tuple(flip.trace for flip in reordering.flips))


def one_for_each_order(brief: Brief, found: Sequence[Reordering], free: bool) -> list[Plan]:
    """The paper's procedure. Where the order is `free`, the last is the identity."""
    chosen = [*found[: max(brief.num - 1, 1)], brief.unchanged][: brief.num] if free else found
    return [brief.plan(index, reordering, wording=1) for index, reordering in enumerate(chosen)]


def _promise(reordering: Reordering) -> float:
    tau = kendall_tau(range(len(reordering.sequence)), reordering.sequence)
    return reordering.score + _MOVEMENT * min(2 * (1 - tau), 1)


def varied(brief: Brief, found: Sequence[Reordering], free: bool) -> list[Plan]:
    """About three times as many candidates as are wanted, since the filter will reject some.

    Each promising order is written once with few new words. The other candidates get more, in
    the source's order and in the best two by turns.
    """
    count = max(brief.num, 3)
    ranked = sorted(found, key=_promise, reverse=True)[:count]
    ranked = [order for order in ranked if _promise(order) > _promise(ranked[0]) - _SPREAD]
    turns = [brief.unchanged, *ranked[:1], brief.unchanged, *ranked[:2]] if free else ranked
    reworded = itertools.islice(itertools.cycle(turns), 3 * count - len(ranked))
    return [
        *(brief.plan(index, order, 1, 0.5) for index, order in enumerate(ranked)),
        *(brief.plan(-n, order, 1 + n % 2, _SHARES[n % 3]) for n, order in enumerate(reworded, 1)),
    ]
