"""Which candidates to write for a sentence: each an order, and some words to change."""

import dataclasses
from collections.abc import Iterator, Sequence

from paracore.metrics.lexical import kendall_tau
from paracore.syntax import orders
from paracore.text.style import Sentence
from paracore.work import Plan, Work
from sowreap_jax.reap import WORDING_LEVELS, Job
from sowreap_jax.reordering import Reordering

_MOVEMENT = 0.8  # What an order's score gains by Kendall's tau falling to a half.
_FEWEST_ROUNDS = 3  # Before giving up. More are tried if more paraphrases are wanted.


def _unchanged(work: Work) -> Reordering:
    return Reordering(tuple(range(len(work.parse.tokens))))


def _plan(work: Work, turn: int, reordering: Reordering | None, wording: int) -> Plan:
    """With no `reordering`, the model chooses an order."""
    order, flips = (reordering.order, reordering.flips) if reordering else (None, ())
    job = Job(work.part.masked.sentence, order, wording, **work.job_fields(turn))
    return Plan(job, order, [flip.trace for flip in flips])


def single(work: Work, order: Sequence[int] | None) -> list[Plan]:
    """One job, in the source's order if none is given."""
    return [_plan(work, 0, Reordering.of(order) if order else _unchanged(work), wording=1)]


def one_for_each_order(work: Work, found: Sequence[Reordering], free: bool) -> list[Plan]:
    """The paper's procedure. Where the order is `free`, the last is the identity."""
    num = work.options.num
    chosen = [*found[: max(num - 1, 1)], _unchanged(work)][:num] if free else found
    return [_plan(work, index, reordering, wording=1) for index, reordering in enumerate(chosen)]


def _promise(reordering: Reordering) -> float:
    tau = kendall_tau(range(len(reordering.sequence)), reordering.sequence)
    return reordering.score + _MOVEMENT * min(2 * (1 - tau), 1)


def _banning(work: Work, number: int, reordering: Reordering) -> list[Plan]:
    rewording = work.rewording(number)
    plan = dataclasses.replace(_plan(work, number, reordering, wording=1), rewording=rewording)
    return [plan] if rewording.ranks else []


def _chained(work: Work, turn: int) -> list[Plan]:
    """Rewords further the best reordered candidate that has passed, and the best other one."""
    pool, plans = work.pool, []
    for is_reordered in (True, False):
        passed = (c for c in pool.passed if pool.is_reordered(c) == is_reordered)
        if best := max(passed, key=lambda candidate: candidate.quality, default=None):
            sentence = Sentence.of(best.draft)
            job = Job(sentence, orders.identity(len(sentence.words)), 3, **work.job_fields(turn))
            plans.append(Plan(job, best.order, best.rules))
    return plans


def varied(work: Work, found: Sequence[Reordering], free: bool) -> Iterator[list[Plan]]:
    """Rounds of candidates, the kinds that most often pass the judge first.

    Where the order is not `free`, `found` holds just the one that was asked for.
    """
    ranked = sorted(found, key=_promise, reverse=True)
    usual = _unchanged(work) if free else found[0]

    def in_new_orders(turn: int) -> list[Plan]:
        """SOW's next order, and one that the model chooses."""
        plans = [_plan(work, turn, order, wording=1) for order in ranked[turn : turn + 1]]
        if free and turn < WORDING_LEVELS:
            plans.append(_plan(work, turn, None, wording=turn))
        return plans

    reworded = [_plan(work, -wording, usual, wording) for wording in (2, 3)]
    yield reworded + in_new_orders(0) + _banning(work, 0, usual)
    for turn in range(1, max(work.options.num, _FEWEST_ROUNDS)):
        chained = _chained(work, turn) if turn == 1 else []
        yield chained + in_new_orders(turn) + _banning(work, turn, usual)
