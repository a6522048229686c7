"""The jobs that REAP gets for a sentence. Each gives an order and says how much to reword."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from paracore.pipeline import choose
from paracore.pipeline.pool import Pool
from paracore.pipeline.propose import ban_fields, job_fields
from paracore.runtime.batching import chunks
from paracore.syntax import orders
from paracore.text.lexical import REORDERED_BELOW, kendall_tau
from paracore.text.manner import WORDING_LEVELS
from paracore.text.style import Sentence
from sowreap_jax.reap import ReapJob
from sowreap_jax.reordering import Reordering

_MOVEMENT = 0.8  # The bonus to an order's score, reached as Kendall's tau falls to a half.
_LAST_ORDERS = 4  # How many more far-moving orders are tried if no reordered candidate has passed.
_LAST_BANS = 3  # How many more words are banned, one at a time, if nothing has passed.
_FEWEST_ROUNDS = 3  # More rounds are offered if more paraphrases are wanted.


def _unchanged(pool: Pool) -> Reordering:
    return Reordering(tuple(range(len(pool.parse.tokens))))


def _job(pool: Pool, turn: int, reordering: Reordering | None, wording: int) -> ReapJob:
    """Returns a job in the order of `reordering`. If that is None, the model chooses an order."""
    order, flips = (reordering.order, reordering.flips) if reordering else (None, ())
    sentence, rules = pool.segment.masked.sentence, [flip.trace for flip in flips]
    return ReapJob(
        sentence, order, wording, shown_order=order, rules=rules, **job_fields(pool, turn)
    )


def one_for_each_order(pool: Pool, found: Sequence[Reordering], free: bool) -> list[ReapJob]:
    """Returns a job per order, as in the paper. If the order is `free`, the identity comes last."""
    num = pool.options.num
    chosen = [*found[: max(num - 1, 1)], _unchanged(pool)][:num] if free else found
    return [_job(pool, index, reordering, wording=1) for index, reordering in enumerate(chosen)]


def _tau(reordering: Reordering) -> float:
    return kendall_tau(range(len(reordering.sequence)), reordering.sequence)


def _order_score(reordering: Reordering) -> float:
    return reordering.score + _MOVEMENT * min(2 * (1 - _tau(reordering)), 1)


def _banning(pool: Pool, number: int, reordering: Reordering) -> list[ReapJob]:
    ban = ban_fields(pool, number)
    return [dataclasses.replace(_job(pool, number, reordering, wording=1), **ban)] if ban else []


def _chained(pool: Pool, turn: int) -> list[ReapJob]:
    """Returns jobs that reword the best passing reordered candidate and the best other one."""
    jobs = []
    for is_reordered in (True, False):
        passed = [c for c in pool.passed if pool.is_reordered(c) == is_reordered]
        for best in choose.choose(passed, pool.source, 1, pool.strength):
            sentence = Sentence.of(best.masked)
            fields = {"shown_order": best.order, "rules": best.rules, **job_fields(pool, turn)}
            jobs.append(ReapJob(sentence, orders.identity(len(sentence.words)), 3, **fields))
    return jobs


def varied(pool: Pool, found: Sequence[Reordering], free: bool) -> Iterator[list[ReapJob]]:
    """Yields rounds of jobs, with the kinds that most often pass the judge first.

    Where the order is not `free`, `found` holds just the one that was asked for.
    """
    ranked = sorted(found, key=_order_score, reverse=True)
    usual = _unchanged(pool) if free else found[0]

    def in_new_orders(turn: int) -> list[ReapJob]:
        """Returns a job in SOW's next order and, in early turns, one where the model chooses."""
        jobs = [_job(pool, turn, ranked.pop(0), wording=1)] if ranked else []
        if free and turn < WORDING_LEVELS:
            jobs.append(_job(pool, turn, None, wording=turn))
        return jobs

    reworded = [_job(pool, -wording, usual, wording) for wording in pool.strength.wordings]
    yield reworded + in_new_orders(0) + _banning(pool, 0, usual)
    turns = max(pool.options.num, _FEWEST_ROUNDS, pool.strength.chains + 1)
    for turn in range(1, turns):
        if choose.has_enough(pool):
            break
        chained = _chained(pool, turn) if turn <= pool.strength.chains else []
        yield chained + in_new_orders(turn) + _banning(pool, turn, usual)
    if choose.lacks_new_order(pool):
        far = [order for order in ranked if _tau(order) < REORDERED_BELOW]
        for orders_of_round in chunks(far[:_LAST_ORDERS], 2):
            yield [_job(pool, 0, order, wording=0) for order in orders_of_round]
    if not pool.passed:  # The smallest changes are the likeliest to be right.
        jobs = [_job(pool, -level, usual, level) for level in range(min(pool.strength.wordings))]
        for number in range(turns, turns + _LAST_BANS):
            jobs += _banning(pool, number, usual)
        yield jobs


def forced(pool: Pool, found: Sequence[Reordering]) -> Iterator[list[ReapJob]]:
    """Yields rounds of jobs for a sentence that hard controls force to change, lightest first.

    Edits that were made for their own sake often reach a length, so some jobs are free of it.
    """
    ranked, usual = sorted(found, key=_order_score, reverse=True), _unchanged(pool)
    moved = [[_job(pool, turn, order, wording=1)] for turn, order in enumerate(ranked)] or [[]]
    last = min(pool.options.num - 2, len(moved))
    bound = [
        [_job(pool, 0, usual, wording=1), _job(pool, 0, usual, wording=0)],
        [*_banning(pool, 0, usual), _job(pool, 1, None, wording=0)],
        [_job(pool, 2, usual, wording=2), *moved[0]],
        *(moved[turn] + _banning(pool, turn, usual) for turn in range(1, last)),
    ]
    free = [
        [_job(pool, 0, usual, wording=2), _job(pool, 0, usual, wording=3)],
        [_job(pool, 1, None, wording=2), *_banning(pool, 1, usual)],
        [*_banning(pool, 2, usual), *_banning(pool, 3, usual)],
    ]
    any_length = dataclasses.replace(pool.model_controls, length=None)
    for jobs, others in itertools.zip_longest(bound, free if pool.hard_controls.length else []):
        yield jobs + [dataclasses.replace(job, hard_controls=any_length) for job in others or ()]
