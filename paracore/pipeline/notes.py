"""Tells users why a text got fewer paraphrases than they asked for, and what to try."""

from collections.abc import Iterable, Iterator, Sequence

from paracore.pipeline.controls import MIN_QUALITY
from paracore.pipeline.pool import Pool
from paracore.text.patterns import words_in

_SHORT = 3  # A sentence of at most this many words is seldom reworded.
_SHORTER, _LONGER = 0.85, 1.25  # The lengths that are usually within reach, relative to a source's.


def _named(items: Iterable[object]) -> str:
    return " and ".join(f'"{item}"' for item in items)


def _obstacles(pool: Pool) -> Iterator[tuple[str, str]]:
    """Yields what each control demands and a way round it, the likeliest obstacle first."""
    hard, text = pool.hard_controls, pool.segment.written
    count, words = len(text.split()), words_in(text)
    fewest, most = min(round(_SHORTER * count), count - 1), max(round(_LONGER * count), count + 2)
    low, high = hard.length or (fewest, most)
    length = f"of {low if low == high else f'{low} to {high}'} words", f"{max(fewest, 1)} to {most}"
    if high < fewest or low > most:
        yield length
    if missing := [pattern for pattern in hard.include if not pattern.matches(words)]:
        yield f"with {_named(missing)}", "a word that can replace one of the text's"
    if banned := [phrase for phrase in hard.exclude if phrase.matches(words)]:
        yield f"without {_named(banned)}", "banning fewer words" if banned[1:] else "another word"
    if low > fewest or high < most:
        yield length
    if "template" in pool.controls or "exemplar" in pool.controls:
        yield "in that shape", "another shape"
    if "order" in pool.controls or "follow" in pool.controls:
        yield "in that order", "another order"
    if "similarity" in pool.controls:
        yield "of that similarity", "a value from 0.85 to 0.95"
    if kept := [*(span for span in hard.protect if span in text), *hard.include]:
        yield f"that keeps {_named(kept)}", "keeping fewer words"
    if pool.min_quality > MIN_QUALITY:
        yield f"of quality {pool.min_quality:g}", "a lower min_quality"


def _shortfall(pool: Pool) -> Iterator[str]:
    if pool.is_foreign:
        yield "the text does not seem to be English"
    elif len(pool.chosen) < pool.options.num:
        reasons = ", ".join(f"{count} {reason}" for reason, count in pool.rejected.most_common())
        why = f"of the other candidates, {reasons}" if reasons else "there were no others"
        if not pool.chosen and not pool.must_change and len(pool.source.text.split()) <= _SHORT:
            why = "the text is too short to reword"
        elif not pool.chosen and (obstacle := next(_obstacles(pool), None)):
            yield f"no natural paraphrase {obstacle[0]}; try {obstacle[1]}"
        yield f"found {len(pool.chosen)} of {pool.options.num}; {why}"


def shortfalls(pools: Sequence[Pool]) -> list[str]:
    """Returns the notes for a text, given the pools of its sentences."""
    notes = [list(_shortfall(pool)) for pool in pools if pool.segment.is_prose]
    if len(notes) > 1:
        return [f"sentence {n}: {note}" for n, own in enumerate(notes, 1) for note in own]
    return notes[0] if notes else ["the text has no words to reword"]
