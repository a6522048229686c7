"""One sentence on its way through a paraphraser, and the options of the call."""

import dataclasses
import functools
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from paracore import requests
from paracore.decoding.demands import Demands
from paracore.decoding.rewording import Rewording
from paracore.decoding.search import Search
from paracore.decoding.selection import Pool
from paracore.errors import InputError
from paracore.metrics.lexical import is_content_word
from paracore.passages import Part
from paracore.syntax.parser import Parse

_EXCLUDED_BIAS = -6.0  # On an excluded word's first subword, so that no search sets out on it.
_FACT_TAGS = ("NNP", "NNPS", "CD")
_FREE_BEAM, _CONTROLLED_BEAM = 2, 6


@dataclasses.dataclass(frozen=True)
class Options:
    num: int = 5
    seed: int = 0
    nofilter: bool = False
    nohard: bool = False
    beam: int | None = None
    top_k: int | None = None
    n_best: bool = False  # All `num` candidates come from one search, as in REAP's baselines.
    diverse: bool = False  # And that search is Kumar et al.'s.

    def __post_init__(self) -> None:
        for name, most in (("num", requests.MAX_NUM), ("beam", 32), ("top_k", 1000)):
            value = getattr(self, name)
            if (value is not None or name == "num") and not (
                isinstance(value, int) and 1 <= value <= most
            ):
                raise InputError(f"{name} must be a whole number from 1 to {most}, not {value!r}")
        if not isinstance(self.seed, int):
            raise InputError(f"seed must be a whole number, not {self.seed!r}")
        if self.diverse and self.top_k:
            raise InputError("give diverse or top_k, not both")

    def search(self, controlled: bool) -> Search:
        if self.n_best or self.diverse:
            beams = self.num if self.top_k else max(self.num, self.beam or _FREE_BEAM)
            return Search(beams, self.num, self.top_k, diverse=self.diverse)
        if self.top_k:
            return Search(1, top_k=self.top_k)
        beams = self.beam or (_CONTROLLED_BEAM if controlled else _FREE_BEAM)
        return Search(beams, results=1 if self.nofilter else min(beams, 4 if controlled else 2))


@dataclasses.dataclass(frozen=True)
class Plan:
    """A job, and what to tell the user about the paraphrase that comes of it."""

    job: Any
    order: Sequence[int] | None = ()  # None if the model is to choose its own.
    rules: Sequence[str] = ()
    rewording: Rewording = dataclasses.field(default_factory=Rewording)


@dataclasses.dataclass(eq=False)
class Work:
    request: requests.Request
    options: Options
    part: Part
    parse: Parse
    demands: Demands  # On the text that the user gets.
    pool: Pool
    written: set[tuple[str, ...]] = dataclasses.field(default_factory=set)  # As bare words.
    faulted: set[str] = dataclasses.field(default_factory=set)  # Each is counted only once.

    @functools.cached_property
    def model_demands(self) -> Demands:
        return self.demands.in_model_terms(self.part.written, self.part.masked)

    @functools.cached_property
    def names(self) -> list[str]:
        tagged = zip(self.parse.words, self.parse.tags, strict=True)
        return [word for word, tag in tagged if tag.startswith("NNP")]

    @property
    def is_controlled(self) -> bool:
        return bool(self.demands or self.pool.wishes)

    @functools.cached_property
    def rewordable(self) -> list[str]:
        """The content words, as the model reads them, less those that must be kept."""
        words, tags = self.part.masked.sentence.words, self.parse.tags
        quoted = {words[place].lower() for places in self.part.quotations for place in places}
        kept = self.model_demands.required_words() | quoted
        return [
            word
            for word, tag in zip(words, tags, strict=True)
            if is_content_word(word) and tag not in _FACT_TAGS and word.lower() not in kept
        ]

    def seed(self, turn: int) -> int:
        """It depends on the sentence, not on its place in the input."""
        return zlib.crc32(f"{self.options.seed} {turn} {self.parse.words}".encode()) >> 1

    def rewording(self, number: int) -> Rewording:
        """Bans one word, another for each `number`: the least sure first, shuffled a little."""
        count = len(self.rewordable)
        ranks = np.argsort(
            np.arange(count) + np.random.default_rng(self.seed(0)).normal(size=count)
        )
        return Rewording(frozenset(self.rewordable), ranks[number : number + 1].tolist())

    def job_fields(self, turn: int) -> dict[str, Any]:
        """The keywords of any job."""
        demands = Demands() if self.options.nohard else self.model_demands
        excluded = {p.words[0].lower() for p in demands.exclude if len(p.words) == 1}
        words = self.part.masked.sentence.words
        return {
            "logit_bias": {word: _EXCLUDED_BIAS for word in words if word.lower() in excluded},
            "demands": demands,
            "seed": self.seed(turn),
            "opens_with_name": self.parse.tags[0].startswith("NNP"),
        }
