"""Has a model reword a sentence, by banning the words that it is least sure to copy."""

import collections
import dataclasses
import math
from collections.abc import Sequence, Set
from typing import Any

from paracore.decoding.writer import Job, Writer
from paracore.text.style import Sentence


@dataclasses.dataclass(frozen=True)
class Rewording:
    """Which of the `words` to ban, by their `ranks` from the one least likely to be copied."""

    words: Set[str] = frozenset()
    ranks: Sequence[int] = ()


def _least_sure_first(
    writer: Writer[Any], sentence: Sentence, log_probs: Sequence[float], words: Set[str]
) -> list[str]:
    """A ban acts on a word's first subword, so that must stand in no other word."""
    subwords, occurrences = writer.codec.encode(sentence), collections.Counter(sentence.words)
    firsts = {word: writer.codec.first_subword(word) for word in occurrences if word in words}
    sureness = {
        word: log_probs[subwords.index(first)]
        for word, first in firsts.items()
        if subwords.count(first) == occurrences[word]
    }
    return sorted(sureness, key=sureness.__getitem__)


def with_bans(writer: Writer[Any], asked: Sequence[tuple[Job, Rewording]]) -> list[Job]:
    """Each job with its rewording's bans. The model is made to copy each sentence just once."""
    copies = {job.sentence: job.copying() for job, rewording in asked if rewording.ranks}
    scored = writer.subword_log_probs([(job, job.sentence.text) for job in copies.values()])
    log_probs = dict(zip(copies, scored, strict=True))

    def banning(job: Job, rewording: Rewording) -> Job:
        ranked = _least_sure_first(writer, job.sentence, log_probs[job.sentence], rewording.words)
        bans = {ranked[rank]: -math.inf for rank in rewording.ranks if rank < len(ranked)}
        return dataclasses.replace(job, logit_bias={**job.logit_bias, **bans})

    return [banning(job, rewording) if rewording.ranks else job for job, rewording in asked]
