"""Makes new candidates from the best edits of decoded ones, to meet hard controls.

A decoded candidate often has the edit that a control needs beside another that spoils it, and a
search for an exact length pads or cuts what it has begun well. So the judge scores each edit alone.
"""

import collections
import itertools
import math
from collections.abc import Iterator, Sequence

from paracore.judging.judge import Judge
from paracore.pipeline import judge
from paracore.pipeline.candidate import Candidate
from paracore.pipeline.judge import Found
from paracore.pipeline.pool import Pool
from paracore.text.edits import Edit, are_apart, edited, edits_between
from paracore.text.patterns import words_in
from paracore.text.style import Sentence

_SCORED = 10  # The most edits of a sentence that the judge scores in one round.
_KEPT = 12  # The number of the best edits that may be combined.
_TOGETHER = 4  # The most edits in one candidate.
_SPARE = 2  # How many more candidates are made in one round than outputs are wanted.


def _text(pool: Pool, edits: Sequence[Edit]) -> str:
    return edited(pool.segment.masked.sentence, edits)


def _candidate(pool: Pool, edits: Sequence[Edit]) -> Candidate:
    masked = _text(pool, edits)
    return Candidate(*pool.segment.finish(masked), masked, is_recombined=True)


def _wrong_words(pool: Pool, text: str) -> int:
    """Counts the patterns and the required words that a text lacks, and its banned phrases."""
    hard, words = pool.model_controls, words_in(text)
    broken = sum(not pattern.matches(words) for pattern in hard.include)
    for phrase in hard.exclude:
        size = len(phrase.words)
        broken += sum(phrase.matches(words[start : start + size]) for start in range(len(words)))
    return broken + len(hard.new_words(text))


def _useful(pool: Pool, candidates: Sequence[Candidate]) -> Iterator[tuple[Edit, str]]:
    """Yields the new edits that could help: those that mend words, then those towards the length.

    Each comes with the natural text that it alone makes of the source.
    """
    source, length = pool.segment.masked.sentence, pool.model_controls.length
    votes = collections.Counter(
        edit
        for candidate in candidates
        for edit in edits_between(source, Sentence.of(candidate.masked))
        if edit not in pool.edits
    )
    wrong, count = _wrong_words(pool, source.text), len(source.text.split())
    gap = min(max(count, length[0]), length[1]) - count if length else 0
    ranks = {}
    for edit in votes:
        text = _text(pool, [edit])
        mended, change = wrong - _wrong_words(pool, text), len(text.split()) - count
        if mended > 0 or (mended == 0 and length and (change or not gap)):
            ranks[edit] = mended, change * gap > 0, votes[edit]
    for edit in sorted(ranks, key=ranks.__getitem__, reverse=True):
        if judge.keeps_facts(pool, candidate := _candidate(pool, [edit])):
            yield edit, candidate.text


def _combinations(pool: Pool) -> list[tuple[Edit, ...]]:
    """Returns the sets of good edits that can be made together, the likeliest to pass first."""
    ranked = sorted(pool.edits, key=pool.edits.__getitem__, reverse=True)
    kept = [edit for edit in ranked if pool.edits[edit] >= pool.min_quality][:_KEPT]
    sets = (own for size in range(_TOGETHER) for own in itertools.combinations(kept, size + 1))
    chances = {own: math.prod(pool.edits[edit] for edit in own) for own in sets if are_apart(own)}
    return sorted(chances, key=chances.__getitem__, reverse=True)


def _combined(pool: Pool) -> Iterator[Candidate]:
    """Yields the new texts that meet the controls, with those of the best edits first."""
    for edits in _combinations(pool):
        if edits in pool.combined:
            continue
        pool.combined.add(edits)
        if not pool.model_controls.forces_change(_text(pool, edits)):
            candidate = _candidate(pool, edits)
            if not judge.fault(pool, candidate):
                yield candidate


def best_of_each_length(pool: Pool) -> list[Candidate]:
    """Returns a candidate for each length that the edits reach within the controls on words."""
    best: dict[int, Candidate] = {}
    for edits in _combinations(pool):
        text = _text(pool, edits)
        if len(text.split()) not in best and not _wrong_words(pool, text):
            best[len(text.split())] = _candidate(pool, edits)
    return list(best.values())


def recombined(found: Found, scorer: Judge) -> Found:
    """Returns candidates made of the edits in `found`, and in their sentences' earlier rounds."""
    decoded = collections.defaultdict(list)
    for pool, candidate in found:
        if pool.is_recombinable:
            decoded[pool].append(candidate)
    new = [
        (pool, edit, text)
        for pool, own in decoded.items()
        for edit, text in itertools.islice(_useful(pool, own), _SCORED)
    ]
    qualities = judge.qualities([(pool, text) for pool, _, text in new], scorer)
    for (pool, edit, _), quality in zip(new, qualities, strict=True):
        pool.edits[edit] = quality
    return [
        (pool, candidate)
        for pool in decoded
        for candidate in itertools.islice(_combined(pool), pool.options.num + _SPARE)
    ]
