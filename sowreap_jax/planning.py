"""Which candidates to write for a sentence: each an order, and a push towards new words."""

import dataclasses
import zlib
from collections.abc import Sequence

import numpy as np

from paracore.metrics.lexical import is_content_word
from paracore.syntax.parser import Parse
from paracore.text.style import Sentence
from sowreap_jax.reap import Job
from sowreap_jax.reordering import Reordering

_REWORDABLE = ("NN", "VB", "JJ", "RB")
_PENALTY = 2.5


@dataclasses.dataclass(frozen=True)
class Plan:
    job: Job
    rules: tuple[str, ...] = ()


def orders_wanted(num: int) -> int:
    return num + 3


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

    def plan(self, index: int, reordering: Reordering, wording: int, penalty: float = 0) -> Plan:
        """Each word that may change gets a random share of `penalty`, so that candidates differ."""
        # The seed depends on the sentence, not on its place in the input.
        seed = zlib.crc32(f"{self.seed} {index} {self.parse.words}".encode()) >> 1
        rng = np.random.default_rng(seed)
        avoid = {
            position: penalty * rng.random()
            for position, (word, tag) in enumerate(
                zip(self.sentence.words, self.parse.tags, strict=True)
            )
            if tag.startswith(_REWORDABLE) and not tag.startswith("NNP") and is_content_word(word)
        }
        job = Job(self.sentence, reordering.order, wording, avoid, seed)
        return Plan(job, tuple(flip.trace for flip in reordering.flips))


def one_for_each_order(brief: Brief, found: Sequence[Reordering], free: bool) -> list[Plan]:
    """The paper's procedure. Where the order is `free`, the last is the identity."""
    chosen = [*found[: max(brief.num - 1, 1)], brief.unchanged][: brief.num] if free else found
    return [brief.plan(index, reordering, wording=1) for index, reordering in enumerate(chosen)]


def varied(brief: Brief, found: Sequence[Reordering], free: bool) -> list[Plan]:
    """About twice as many candidates as are wanted, since the filter will reject some."""
    moved = list(found) if free else []
    kept = [brief.unchanged if free else found[0]] * (2 * brief.num + 2 - len(moved))
    return [
        *(brief.plan(index, order, 1, _PENALTY) for index, order in enumerate(moved)),
        *(brief.plan(-index, order, 2, 1.5 * _PENALTY) for index, order in enumerate(kept, 1)),
    ]
