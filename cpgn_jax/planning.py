"""Which candidates to write for a sentence: the user's constraints, and others for variety."""

from collections.abc import Sequence

from cpgn_jax.constraints import Exclude, Include, Length, Similarity, Top2, Tree, Values
from cpgn_jax.job import Job, labels_of
from paracore.decoding.selection import FEW
from paracore.syntax.templates import Template
from paracore.work import Plan, Work

# By turns. Their lengths share no factor, so that they meet in every combination.
_SIMILARITIES = (0.92, 0.96, 0.88)
_SHARES = (0.0, 1.0, 0.0, 0.5, 1.5)  # Of the words to push towards a synonym.
_SHIFTS = (0.0, 0.02, -0.02, -0.05, 0.04, -0.1, 0.0)  # From a wanted similarity.
_RETRY = 6


def _with_template(template: Template) -> Values:
    return {Top2.name: template.top(2)} | ({Tree.name: template} if template.depth > 2 else {})


def _lengths(work: Work) -> list[int]:
    """The lengths that are allowed, nearest to the source's first."""
    fewest, most = work.model_demands.length or (1, 0)
    own = len(work.part.masked.sentence.text.split())
    allowed = range(fewest, min(most, max(fewest, own) + FEW) + 1)
    return sorted(allowed, key=lambda words: abs(words - own))[:4]


def asked(work: Work, turn: int = 0) -> Values:
    demands, wishes, lengths = work.model_demands, work.pool.wishes, _lengths(work)
    template = wishes.detail if wishes.detail and turn % 2 else wishes.template
    values = _with_template(template) if template else {}
    values |= {
        Length.name: lengths and lengths[turn % len(lengths)],
        Include.name: demands.include,
        Exclude.name: demands.exclude,
        Similarity.name: wishes.similarity and wishes.similarity + _SHIFTS[turn % len(_SHIFTS)],
    }
    return {name: value for name, value in values.items() if value}


def _plan(work: Work, index: int, values: Values, share: float = 0.0) -> Plan:
    labels = labels_of(work.parse.tree)
    return Plan(Job(work.part.masked.sentence, labels, values, **work.job_fields(index, share)))


def as_asked(work: Work, suited: Sequence[Template]) -> list[list[Plan]]:
    """The request as it stands. One with no control is also tried in each template."""
    others = [] if work.is_controlled else [_with_template(template) for template in suited]
    values = [asked(work), *others][: work.options.num]
    return [[_plan(work, index, own) for index, own in enumerate(values)]]


def varied(work: Work, suited: Sequence[Template]) -> list[list[Plan]]:
    """Two rounds. Where the user left them open, the similarity and the template vary."""
    count = work.options.num + 1 if work.is_controlled else 2 * max(work.options.num, FEW)
    every = 3 if work.is_controlled else 2  # One turn in so many takes a template.
    plans = []
    for turn in range(count + _RETRY):
        values: Values = {Similarity.name: _SIMILARITIES[turn % len(_SIMILARITIES)]}
        share = _SHARES[turn % len(_SHARES)]
        if suited and turn % every == every - 1:
            values |= _with_template(suited[turn // every % len(suited)])
        elif not work.pool.demanding:  # The model would copy.
            share += 0.5
        if work.pool.wishes.template:
            values.pop(Top2.name, None)
        plans.append(_plan(work, turn, values | asked(work, turn), share))
    return [plans[:count], plans[count:]]
