"""Tells users why a text got fewer paraphrases than they asked for, and what to try."""

from collections.abc import Iterable, Iterator, Sequence

from paracore.pipeline.controls import MIN_QUALITY, enforced
from paracore.pipeline.judge import WRONG_LENGTH
from paracore.pipeline.pool import Pool
from paracore.pipeline.requests import fewest_words
from paracore.search.hard_controls import HardControls
from paracore.text.patterns import words_in
from paracore.text.tokens import MAX_TOKENS

_SHORTER, _LONGER = 0.85, 1.25  # The lengths that are usually within reach, relative to a source's.
_SIMILAR = (0.85, 0.95)  # The similarities that are usually within reach.

Range = tuple[int, int]
Obstacle = tuple[str, str]  # What a control demands, and a way round it.


def _named(items: Iterable[object]) -> str:
    return " and ".join(f'"{item}"' for item in items)


def _words(length: Range) -> str:
    low, high = length
    return f"{low if low == high else f'{low} to {high}'} word{'s' if high > 1 else ''}"


def _reach(pool: Pool) -> Range:
    """Returns the lengths that a sentence can usually be given, with room for required words."""
    text = pool.segment.written
    count, needed = len(text.split()), fewest_words(pool.controls, text)
    fewest = max(min(round(_SHORTER * count), count - 1), needed)
    return fewest, min(max(round(_LONGER * count), count + 2, fewest + 2), MAX_TOKENS)


def _length(text: str, pools: Sequence[Pool], share: Range | None = None) -> Obstacle:
    """Describes the text's length, or a sentence's `share` of it. The advice is for the text."""
    asked = pools[0].text_controls["length"]
    low = high = len(text.split())
    prose = [pool for pool in pools if pool.segment.is_prose]
    for pool in [own for own in prose if own.has_room] or prose:
        (fewest, most), count = _reach(pool), len(pool.segment.written.split())
        low, high = low + fewest - count, high + most - count
    advice = f"{low} to {high}"
    if asked[0] <= low and high <= asked[1]:
        advice = "a wider range"
    elif low <= asked[1] and asked[0] <= high:
        advice = f"the range {advice}"
    if share is None or share == asked:
        return f"of {_words(asked)}", advice
    return f"of {_words(share)}, its share of {_words(asked)}", f"{advice} for the whole text"


def _wrong_words(hard: HardControls, text: str) -> Iterator[Obstacle]:
    """Yields the required words that the text lacks, and the banned ones that it has."""
    words = words_in(text)
    if missing := [pattern for pattern in hard.include if not pattern.matches(words)]:
        is_misplaced = all(phrase.matches(words) for own in missing for phrase in own.phrases())
        moved, other = "its words in any place", "a word that can replace one of the text's"
        yield f"with {_named(missing)}", moved if is_misplaced else other
    if banned := [phrase for phrase in hard.exclude if phrase.matches(words)]:
        yield f"without {_named(banned)}", "banning fewer words" if banned[1:] else "another word"


def _keeping(kept: Sequence[object]) -> Obstacle:
    named = _named(kept)
    advice = "keeping fewer words" if words_in(named)[1:] else "letting it change"
    return f"that keeps {named}", advice


def _obstacles(text: str, pools: Sequence[Pool], pool: Pool) -> Iterator[Obstacle]:
    """Yields what may have kept one sentence from an answer, the likeliest first."""
    hard, sentence = pool.hard_controls, pool.segment.written
    fewest, most = _reach(pool)
    low, high = hard.length or (fewest, most)
    if MIN_QUALITY <= pool.best_quality < pool.min_quality:
        yield f"of quality {pool.min_quality:g}", "a lower min_quality"
    if high < fewest or low > most:
        yield _length(text, pools, hard.length)
    yield from _wrong_words(hard, sentence)
    if not low <= len(sentence.split()) <= high and hard.length:
        yield _length(text, pools, hard.length)
    if low > fewest or high < most:
        yield _length(text, pools, hard.length)
    if "template" in pool.controls or "exemplar" in pool.controls:
        yield "in that shape", "another shape"
    if "order" in pool.controls or "follow" in pool.controls:
        yield "in that order", "another order"
    if not _SIMILAR[0] <= pool.controls.get("similarity", _SIMILAR[0]) <= _SIMILAR[1]:
        yield "of that similarity", "a value from {} to {}".format(*_SIMILAR)
    if kept := [*(span for span in hard.protect if span in sentence), *hard.include]:
        yield _keeping(kept)
    if pool.rejected[WRONG_LENGTH]:
        yield _length(text, pools, hard.length)


def _advice(obstacles: Iterator[Obstacle]) -> list[str]:
    first = next(obstacles, None)
    return [f"no natural paraphrase {first[0]}; try {first[1]}"] if first else []


def _shortfall(text: str, pools: Sequence[Pool], pool: Pool) -> Iterator[str]:
    if pool.is_foreign:
        yield "the text does not seem to be English"
    elif len(pool.chosen) < pool.options.num:
        reasons = ", ".join(f"{count} {reason}" for reason, count in pool.rejected.most_common())
        why = f"of the other candidates, {reasons}" if reasons else "there were no others"
        if not pool.chosen and not pool.must_change and pool.segment.is_short:
            why = "the text is too short to reword"
        elif not pool.chosen and not pool.must_change and not pool.is_rewordable:
            why = "the text is all a quotation, which is kept as it is"
        elif not pool.chosen:
            yield from _advice(_obstacles(text, pools, pool))
        yield f"found {len(pool.chosen)} of {pool.options.num}; {why}"


def _is_stuck(pool: Pool) -> bool:
    return pool.must_change and not pool.chosen


def _text_obstacles(text: str, pools: Sequence[Pool], broken: Sequence[str]) -> Iterator[Obstacle]:
    """Yields what no one sentence is to blame for, such as a banned word in a list's marker."""
    hard = enforced({name: pools[0].text_controls[name] for name in broken})
    yield from _wrong_words(hard, text)
    if hard.length:
        yield _length(text, pools)
    if hard.exclude:  # The phrase arose where two new sentences meet.
        yield f"without {_named(hard.exclude)}", "another seed"
    if hard.protect:
        yield _keeping(hard.protect)


def shortfalls(text: str, pools: Sequence[Pool], broken: Sequence[str]) -> list[str]:
    """Returns a text's notes, with the obstacle first.

    `broken` names the hard controls for whose sake every joined output was left out, if any.
    """
    prose = [pool for pool in pools if pool.segment.is_prose]
    if not prose:
        return ["the text has no words to reword"]
    notes = []
    if broken and not any(map(_is_stuck, prose)):
        notes = _advice(_text_obstacles(text, pools, broken))
    for number, pool in sorted(enumerate(prose, 1), key=lambda pair: not _is_stuck(pair[1])):
        place = f"sentence {number}: " if len(prose) > 1 else ""
        notes += (place + note for note in _shortfall(text, pools, pool))
    return notes
