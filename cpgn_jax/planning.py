"""Which candidates to write for a sentence: the user's constraints, and others for variety."""

import dataclasses
import random
from collections.abc import Sequence
from typing import TypeVar

from cpgn_jax.anchors import anchors
from cpgn_jax.constraints import Exclude, Include, Length, Similarity, Top2, Tree, Values
from cpgn_jax.job import Job, labels_of
from paracore.decoding.rewording import Rewording
from paracore.syntax.templates import Template
from paracore.text.patterns import Pattern
from paracore.work import Plan, Work

T = TypeVar("T")


_GUIDANCE = 1.0  # For a request that is written just once.
# By turns. Their lengths share no factor, so that they meet in every combination.
_GUIDANCES = (0.5, 1.5)
_SIMILARITIES = (0.93, 0.96, 0.87)
_BANS = (False, False, True, False, True)  # Whether to ban a word that it is least sure to copy.
_SHIFTS = (0.0, 0.02, -0.02, -0.05, 0.04, -0.1, 0.0)  # From a wanted similarity.
_COPY = 0.96  # For each unit that a wanted similarity is under this, avoid such a share of words.
_PER_GAP = (2.0, 1.0, 3.0)
_FEW, _RETRY = 3, 4


def _by_turns(options: Sequence[T], turn: int) -> T:
    return options[turn % len(options)]


def _with_template(template: Template) -> Values:
    return {Top2.name: template.top(2)} | ({Tree.name: template} if template.depth > 2 else {})


def _lengths(work: Work) -> list[int]:
    """Some lengths that are allowed, nearest to the source's first."""
    fewest, most = work.model_demands.length or (1, 0)
    own = len(work.part.masked.sentence.text.split())
    allowed = range(fewest, min(most, max(fewest, own) + _FEW) + 1)
    return sorted(allowed, key=lambda words: abs(words - own))[:_FEW]


def asked(work: Work, turn: int = 0) -> Values:
    """The values of the user's own controls."""
    demands, wishes, lengths = work.model_demands, work.pool.wishes, _lengths(work)
    template = wishes.detail if wishes.detail and turn % 2 else wishes.template
    values = _with_template(template) if template else {}
    values |= {
        Length.name: _by_turns(lengths or [0], turn),
        Include.name: tuple(pattern.as_typed() for pattern in demands.include),
        Exclude.name: demands.exclude,
        Similarity.name: wishes.similarity and wishes.similarity + _by_turns(_SHIFTS, turn),
    }
    return {name: value for name, value in values.items() if value}


def _job(work: Work, turn: int, values: Values, guidance: float) -> Job:
    labels, fields = labels_of(work.parse.tree), work.job_fields(turn)
    return Job(work.part.masked.sentence, labels, values, guidance, **fields)


def _anchored(work: Work, job: Job, turn: int) -> Job:
    """The job with a required opening that would fit its template, if the source has one."""
    template = job.values.get(Top2.name)
    found = anchors(template, work.parse.tree, job.sentence) if template else []
    if not found or work.options.nohard or any(p.opens for p in job.demands.include):
        return job
    opening = _by_turns(found, turn)
    demands = dataclasses.replace(job.demands, include=(opening, *job.demands.include))
    values = job.values | {Include.name: (opening, *job.values.get(Include.name, ()))}
    return dataclasses.replace(job, values=values, demands=demands)


def _reworded(work: Work, job: Job, turn: int) -> Job:
    """For a low similarity, tells the model to avoid some of the source's words."""
    words = work.rewordable
    share = max(_COPY - (work.pool.wishes.similarity or _COPY), 0) * _by_turns(_PER_GAP, turn)
    avoided = random.Random(job.seed).sample(words, min(round(share * len(words)), len(words)))
    if not avoided:
        return job
    exclude = (*job.values.get(Exclude.name, ()), Pattern(tuple((word,) for word in avoided)))
    return dataclasses.replace(job, values=job.values | {Exclude.name: exclude})


def as_asked(work: Work, suited: Sequence[Template]) -> list[list[Plan]]:
    """The request as it stands. One with no control is also tried in each template."""
    others = (
        []
        if work.is_controlled or work.options.diverse
        else [_with_template(template) for template in suited]
    )
    values = [asked(work), *others][: work.options.num]
    return [[Plan(_job(work, turn, own, _GUIDANCE)) for turn, own in enumerate(values)]]


def in_trees(work: Work, trees: Sequence[Template]) -> list[list[Plan]]:
    values = (asked(work) | {Tree.name: tree} for tree in trees)
    return [[Plan(_job(work, turn, own, _GUIDANCE)) for turn, own in enumerate(values)]]


def varied(work: Work, suited: Sequence[Template]) -> list[list[Plan]]:
    """Two rounds. Where the user left them open, the similarity and the template vary."""
    count = work.options.num + 1 if work.is_controlled else 2 * max(work.options.num, _FEW)
    every = 3 if work.is_controlled else 2  # One turn in so many takes a template.
    plans = []
    for turn in range(count + _RETRY):
        values: Values = {Similarity.name: _by_turns(_SIMILARITIES, turn)}
        if work.pool.changes and turn % 4 in (0, 3):  # The controls give cause enough to change.
            values = {}
        moves = turn % every == every - 1
        if work.pool.wishes.template:
            moves = turn % every != 1
        elif suited and moves:
            values |= _with_template(_by_turns(suited, turn // every))
        job = _job(work, turn, values | asked(work, turn), _by_turns(_GUIDANCES, turn))
        job = _reworded(work, job, turn)
        job = _anchored(work, job, turn // 2) if moves else job
        rewording = work.rewording(turn // 3) if _by_turns(_BANS, turn) else Rewording()
        plans.append(Plan(job, rewording=rewording))
    return [plans[:count], plans[count:]]
