"""Shares a paragraph's length anew, when a sentence has no paraphrase within its first share.

Nothing more is decoded. Each sentence offers the lengths at which it has a passing candidate.
"""

import collections
import dataclasses
from collections.abc import Mapping, Sequence

from paracore.pipeline import choose, join, judge, recombine
from paracore.pipeline.candidate import Candidate
from paracore.pipeline.pool import Pool
from paracore.pipeline.tools import Tools
from paracore.text.tokens import MAX_TOKENS
from paracore.types import Request


def _count(candidate: Candidate) -> int:
    return len(candidate.styled.split())


def _with_share(pool: Pool, fewest: int, most: int) -> Pool:
    return dataclasses.replace(
        pool,
        controls=pool.controls | {"length": (fewest, most)},
        passed=[own for own in pool.passed if fewest <= _count(own) <= most],
        faulted={},
        rejected=pool.rejected.copy(),
    )


def _of_any_length(pool: Pool, tools: Tools) -> Pool:
    """Returns a pool in which the candidates that missed the share have been judged again."""
    if not pool.segment.is_prose:
        return pool
    (fewest, most), free = pool.controls["length"], _with_share(pool, 1, MAX_TOKENS)
    del free.rejected[judge.WRONG_LENGTH]
    others = [*pool.faulted.values(), *recombine.best_of_each_length(free)]
    judge.judge([(free, own) for own in others if not fewest <= _count(own) <= most], tools)
    return free


def _of_length(free: Pool, count: int) -> Pool:
    if not free.segment.is_prose:
        return free
    pool = _with_share(free, count, count)
    pool.rejected += collections.Counter({judge.WRONG_LENGTH: len(free.passed) - len(pool.passed)})
    pool.chosen = choose.choose(pool.passed, pool.source, pool.options.num, pool.strength)
    return pool


def _offers(pool: Pool) -> dict[int, float]:
    """Scores each length by the chance of a flaw, so that no needless edit spoils the paragraph.

    Leaving the sentence as it is risks nothing, unless a soft control asks for a change.
    """
    is_shaped = any(own.fits for own in pool.passed)
    offers = {} if pool.must_change else {len(pool.segment.written.split()): -float(is_shaped)}
    for candidate in pool.passed:
        score = candidate.quality - 1 - candidate.misfit
        offers[_count(candidate)] = max(score, offers.get(_count(candidate), score))
    return offers


def _best_lengths(offers: Sequence[Mapping[int, float]], fewest: int, most: int) -> Sequence[int]:
    """Returns the best-scoring lengths whose sum is in the range, or none if no sum is."""
    best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, ())}
    for own in offers:
        earlier, best = best, {}
        for total, (score, counts) in earlier.items():
            for count, gain in own.items():
                extended = score + gain, (*counts, count)
                best[total + count] = max(extended, best.get(total + count, extended))
    return max((best[total] for total in best if fewest <= total <= most), default=(0.0, ()))[1]


def rebalanced(request: Request, pools: list[Pool], tools: Tools) -> list[Pool]:
    """Returns pools whose new shares give an answer where there was none, or else the same ones."""
    length, options = pools[0].text_controls.get("length"), pools[0].options
    if not length or len(pools) == 1 or options.nofilter or options.nohard:
        return pools
    if join.join(request, pools).paraphrases:
        return pools
    free = [_of_any_length(pool, tools) for pool in pools]
    rest = len(request.text.split()) - sum(len(pool.segment.written.split()) for pool in pools)
    counts = _best_lengths(list(map(_offers, free)), length[0] - rest, length[1] - rest)
    if not counts:
        return pools
    # A sentence that never had a paraphrase keeps the share that was searched, for its note.
    both = zip(pools, map(_of_length, free, counts), strict=True)
    return [new if new.chosen or old.chosen else old for old, new in both]
