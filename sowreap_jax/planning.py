"""Which candidates to write for a sentence: each an order, and a push towards new words."""

import dataclasses
import itertools
import re
import zlib
from collections.abc import Sequence

import numpy as np

from paracore.metrics.lexical import is_content_word, kendall_tau
from paracore.syntax.parser import Parse
from paracore.text.style import Sentence
from sowreap_jax.reap import Job
from sowreap_jax.reordering import Reordering

_REWORDABLE = ("NN", "VB", "JJ", "RB")
_LIGHT, _HEAVY = 1.2, 4.0  # The most, in nats, that reusing a source word may cost.
_INFLECTION = 8.0
_MOVEMENT = 0.8  # What an order's score gains by Kendall's tau falling to a half.
_SPREAD = 1.3  # Orders that score this much below the best are not worth writing.


@dataclasses.dataclass(frozen=True)
class Plan:
    job: Job
    rules: tuple[str, ...] = ()


def _other_number(noun: str, tag: str) -> str:
    """By the regular endings alone: a wrong guess is a word that no one would have written."""
    if tag == "NNS":
        return re.sub(r"(?<=ss|ch|sh)es$|s$", "", re.sub("ies$", "y", noun))
    return re.sub(r"(?<=[sxh])$", "e", re.sub(r"(?<![aeou])y$", "ie", noun)) + "s"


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
        avoid = {}
        for word, tag in zip(self.sentence.words, self.parse.tags, strict=True):
            if tag.startswith(_REWORDABLE) and not tag.startswith("NNP") and is_content_word(word):
                avoid[word] = penalty * rng.random()
                if penalty and tag.startswith("NN"):  # Otherwise the easiest way round a penalty.
                    avoid.setdefault(_other_number(word, tag), _INFLECTION)
        opens_with_name = self.parse.tags[0].startswith("NNP")
        job = Job(self.sentence, reordering.order, wording, avoid, seed, opens_with_name)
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

    Each promising order is written nearly word for word. The other candidates are reworded, in
    the source's order and in the best two by turns.
    """
    count = max(brief.num, 3)
    ranked = sorted(found, key=_promise, reverse=True)[:count]
    ranked = [order for order in ranked if _promise(order) > _promise(ranked[0]) - _SPREAD]
    turns = [brief.unchanged, *ranked[:1], brief.unchanged, *ranked[:2]] if free else ranked
    reworded = itertools.islice(itertools.cycle(turns), 3 * count - len(ranked))
    return [
        *(brief.plan(index, order, 1, _LIGHT) for index, order in enumerate(ranked)),
        *(brief.plan(-n, order, 1 + n % 2, _HEAVY) for n, order in enumerate(reworded, 1)),
    ]
