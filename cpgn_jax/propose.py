"""Proposes CPGN's jobs for a sentence, with the user's constraints and others for variety."""

import dataclasses
import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

from cpgn_jax.anchors import anchors
from cpgn_jax.constraints import Exclude, Include, Length, Similarity, Top2, Tree, Values
from cpgn_jax.job import CpgnJob, labels_of
from paracore.pipeline.pool import Pool
from paracore.pipeline.propose import ban_fields, job_fields, rewordable
from paracore.runtime.batching import chunks
from paracore.syntax.templates import Template
from paracore.text.lexical import is_content_word
from paracore.text.manner import Manner
from paracore.text.patterns import Pattern

T = TypeVar("T")

# Jobs cycle through the next tuples.
_SIMILARITIES = (0.93, 0.96, 0.87)  # These vary the outputs of a model that has no manners.
_FORCED_WORDINGS = (0, 1, 2)  # The levels of rewording where the controls already force a change.
_BANS = (False, False, True, False, True)  # Whether to ban a word the model is least sure to copy.
_SHIFTS = (0.0, 0.02, -0.02, -0.05, 0.04, -0.1, 0.0)  # The offsets from a requested similarity.
_COPY = 0.96  # A requested similarity under this makes the model avoid some of the source's words.
_PER_GAP = (2.0, 1.0, 3.0)  # The share of words to avoid, per unit of similarity under `_COPY`.
_FEW, _RETRY = 3, 4
# Guidance spoils more sentences than the hard search does, so it is used only with no search and
# no judge. Without it, the likeliest output there is a copy that ignores the constraints.
_GUIDANCE = 1.0


def _by_turns(options: Sequence[T], turn: int) -> T:
    return options[turn % len(options)]


def _with_template(template: Template) -> Values:
    return {Top2.name: template.top(2)} | ({Tree.name: template} if template.depth > 2 else {})


def _lengths(pool: Pool) -> list[int]:
    """Returns a few of the allowed lengths, starting with the nearest to the source's length."""
    fewest, most = pool.model_controls.length or (1, 0)
    own = len(pool.segment.masked.sentence.text.split())
    allowed = range(fewest, min(most, max(fewest, own) + _FEW) + 1)
    return sorted(allowed, key=lambda words: abs(words - own))[:_FEW]


def template_of(pool: Pool) -> Template | None:
    """Returns the template that an output must fit, if there is one."""
    exemplar = pool.controls.get("exemplar")
    return exemplar.top(2) if exemplar else pool.controls.get("template")


def _one_word_of(phrase: Pattern, turn: int) -> Pattern:
    """Picks a word of a banned phrase. The model has learnt single words, and would avoid all."""
    words = list(filter(is_content_word, phrase.words)) or phrase.words
    return Pattern(((_by_turns(words, turn),),))


def asked(pool: Pool, turn: int = 0) -> Values:
    """Returns the values of the user's own controls."""
    template, similarity = template_of(pool), pool.controls.get("similarity")
    if turn % 2:  # Every other job is given more of an exemplar's tree.
        template = pool.controls.get("exemplar", template)
    values = _with_template(template) if template else {}
    values |= {
        Length.name: _by_turns(_lengths(pool) or [0], turn),
        Include.name: tuple(pattern.as_typed() for pattern in pool.model_controls.include),
        Exclude.name: tuple(_one_word_of(phrase, turn) for phrase in pool.model_controls.exclude),
        Similarity.name: similarity + _by_turns(_SHIFTS, turn) if similarity else None,
    }
    return {name: value for name, value in values.items() if value}


def _job(pool: Pool, turn: int, values: Values, manner: Manner | None = None) -> CpgnJob:
    labels, fields = labels_of(pool.parse.tree), job_fields(pool, turn)
    return CpgnJob(pool.segment.masked.sentence, labels, values, manner, **fields)


def _anchored(pool: Pool, job: CpgnJob, turn: int) -> CpgnJob:
    """Returns the job with a required opening that fits its template, if the source has one."""
    template = job.values.get(Top2.name)
    found = anchors(template, pool.parse.tree, job.sentence) if template else []
    if not found or pool.options.nohard or any(p.opens for p in job.hard_controls.include):
        return job
    opening = _by_turns(found, turn)
    controls = dataclasses.replace(job.hard_controls, include=(opening, *job.hard_controls.include))
    values = job.values | {Include.name: (opening, *job.values.get(Include.name, ()))}
    return dataclasses.replace(job, values=values, hard_controls=controls)


def _reworded(pool: Pool, job: CpgnJob, turn: int) -> CpgnJob:
    """Tells the model to avoid some of the source's words if the requested similarity is low."""
    words = rewordable(pool)
    share = max(_COPY - (pool.controls.get("similarity", _COPY)), 0) * _by_turns(_PER_GAP, turn)
    avoided = random.Random(job.seed).sample(words, min(round(share * len(words)), len(words)))
    if not avoided:
        return job
    exclude = (*job.values.get(Exclude.name, ()), Pattern(tuple((word,) for word in avoided)))
    return dataclasses.replace(job, values=job.values | {Exclude.name: exclude})


def once_each(pool: Pool, values: Sequence[Values]) -> list[list[CpgnJob]]:
    is_unaided = pool.options.nohard and pool.options.nofilter
    weight = _GUIDANCE if is_unaided and pool.is_controlled else 0.0
    jobs = (_job(pool, turn, own) for turn, own in enumerate(values))
    return [[dataclasses.replace(job, guidance=weight) if job.values else job for job in jobs]]


def as_asked(pool: Pool, suited: Sequence[Template]) -> list[list[CpgnJob]]:
    """Proposes the request as it stands. One with no control is also tried in each template."""
    others = [] if pool.is_controlled else list(map(_with_template, suited))
    return once_each(pool, [asked(pool), *others][: pool.options.num])


def _manner(pool: Pool, turn: int, values: Values) -> Manner | None:
    """Returns each level of rewording in the source's order and in a new one, by turns.

    A template or a similarity already says how much to change.
    """
    if Top2.name in values or Similarity.name in values:
        return None
    wordings = _FORCED_WORDINGS if pool.must_change else pool.strength.wordings
    return Manner(_by_turns(wordings, turn // 2), keeps_order=turn % 2 == 0)


def _varied_job(pool: Pool, turn: int, suited: Sequence[Template], has_manners: bool) -> CpgnJob:
    values: Values = {}
    if not has_manners and not (pool.must_change and turn % 4 in (0, 3)):
        values[Similarity.name] = _by_turns(_SIMILARITIES, turn)
    every = 3 if pool.is_controlled else 2  # One turn in this many takes a template.
    moves = turn % every == every - 1 and not (has_manners and pool.must_change)
    if template_of(pool):
        moves = turn % every != 1
    elif suited and moves:
        values |= _with_template(_by_turns(suited, turn // every))
    values |= asked(pool, turn)
    job = _reworded(pool, _job(pool, turn, values, _manner(pool, turn, values)), turn)
    job = _anchored(pool, job, turn // 2) if moves else job
    return dataclasses.replace(job, **ban_fields(pool, turn // 3) if _by_turns(_BANS, turn) else {})


def varied(pool: Pool, suited: Sequence[Template], has_manners: bool) -> Iterator[list[CpgnJob]]:
    """Yields rounds of jobs. The manner and the template vary if the user left them open."""
    count = pool.options.num + 1 if pool.is_controlled else 2 * max(pool.options.num, _FEW)
    jobs = [_varied_job(pool, turn, suited, has_manners) for turn in range(count + _RETRY)]
    yield jobs[:count]
    yield from chunks(jobs[count:], 2)
