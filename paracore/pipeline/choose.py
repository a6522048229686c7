"""Step 6: picks a short, varied list from the candidates that have passed."""

import functools
import statistics
from collections.abc import Sequence

import sacrebleu

from paracore.pipeline.candidate import Candidate
from paracore.pipeline.pool import Pool
from paracore.pipeline.strength import Strength
from paracore.text.lexical import is_reordered

_FIRST_REORDERED = 0.3  # The bonus for a new word order, while no chosen candidate has one.
_SPARE = 2  # How many more candidates must pass than are wanted, so that there is a choice.
_SURE = 0.8  # Forced edits are often poor, so more are tried until the first has this quality.
_BLEU = sacrebleu.BLEU(lowercase=True, effective_order=True)


@functools.lru_cache(maxsize=20_000)
def _likeness(text: str, other: str) -> float:
    return _BLEU.sentence_score(text, [other]).score / 100


def score(
    candidate: Candidate, source: Candidate, chosen: Sequence[Candidate], strength: Strength
) -> float:
    """Returns the quality, less the misfit and the likeness to the source and to those chosen."""
    to_source = _likeness(candidate.text, source.text)
    fitness = candidate.quality - candidate.misfit
    if not chosen:
        return fitness - strength.first_cost * to_source
    has_reordered = any(is_reordered(source.words, other.words) for other in chosen)
    if not has_reordered and is_reordered(source.words, candidate.words):
        fitness += _FIRST_REORDERED
    nearest = max(_likeness(candidate.text, other.text) for other in chosen)
    return fitness - strength.cost * (to_source + nearest) / 2


def choose(
    passed: Sequence[Candidate], source: Candidate, count: int, strength: Strength
) -> list[Candidate]:
    """Greedily picks up to `count` candidates, rescoring the others after each pick."""
    chosen: list[Candidate] = []
    left = list(passed)
    while left and len(chosen) < count:
        best = max(left, key=lambda candidate: score(candidate, source, chosen, strength))
        left.remove(best)
        chosen.append(best)
    return chosen


def has_enough(pool: Pool) -> bool:
    """Tells whether the list is full, its best is good and fits, and it changes enough."""
    spare, least = (0, _SURE) if pool.is_recombinable else (_SPARE, 0)
    if len(pool.passed) < pool.options.num + spare:
        return False
    if pool.chosen[0].quality < least or not all(pool.chosen[0].fits.values()):
        return False
    likeness = statistics.fmean(_likeness(own.text, pool.source.text) for own in pool.chosen)
    return likeness <= pool.strength.most_bleu


def lacks_new_order(pool: Pool) -> bool:
    """Tells whether a list under no control would have no reordered member."""
    is_free = pool.options.num > 1 and not pool.is_controlled
    return is_free and not any(map(pool.is_reordered, pool.passed))


def falls_short(pool: Pool) -> bool:
    """Tells whether another round of candidates is worth decoding."""
    return not has_enough(pool) or lacks_new_order(pool)


def needs_another_model(pool: Pool) -> bool:
    if pool.is_recombinable:
        return pool.is_decoded and not has_enough(pool)
    return pool.is_controlled and pool.has_room and not pool.chosen
