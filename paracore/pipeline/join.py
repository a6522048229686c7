"""Step 7: joins the sentences' chosen candidates into paraphrases of the whole text."""

import statistics
from collections.abc import Sequence

from paracore.pipeline import controls
from paracore.pipeline.candidate import Candidate
from paracore.pipeline.notes import shortfalls
from paracore.pipeline.pool import Pool
from paracore.syntax import orders
from paracore.syntax.templates import Template
from paracore.types import Paraphrase, Request, Result


def _unchanged(pool: Pool) -> Candidate:
    """Returns a sentence that stays as it is, with the soft controls' verdicts on it."""
    tree = Template.of(pool.parse.tree)
    own = Candidate(pool.source.text, pool.segment.written, similarity=1, tree=tree)
    if pool.segment.is_prose:
        verdicts = controls.fits(pool.controls, pool.parse.words, own)
        own.fits = {name: fits for name, (fits, _) in verdicts.items()}
    return own


def _paraphrase(text: str, pools: Sequence[Pool], number: int) -> Paraphrase:
    """Joins the candidate at index `number` of each sentence, cycling where one has too few."""
    parts, similarities, end = [], [], 0
    picks, order, fits = list[Candidate](), list[int](), dict[str, bool]()
    for pool in pools:
        tokens = pool.segment.tokens
        if pool.chosen:
            picks.append(pick := pool.chosen[number % len(pool.chosen)])
        else:
            pick = _unchanged(pool)
        parts += [text[end : tokens[0].start], pick.styled]
        order += [len(order) + rank for rank in pick.order or orders.identity(len(tokens))]
        fits |= {name: own and fits.get(name, True) for name, own in pick.fits.items()}
        if pool.segment.is_prose:
            similarities.append(pick.similarity)
        end = tokens[-1].end
    joined, has_order = "".join(parts) + text[end:], all(pick.order for pick in picks)
    return Paraphrase(
        text=joined,
        score=round(statistics.fmean(pick.log_prob for pick in picks), 4),
        similarity=round(statistics.fmean(similarities), 4),
        quality=round(min(pick.quality for pick in picks), 4),
        order=order if has_order else [],
        rules=[rule for pick in picks for rule in pick.rules if has_order],
        constraints=controls.held(pools[0].text_controls, text, joined) | fits,
    )


def _missed(paraphrase: Paraphrase, *, is_hard: bool) -> list[str]:
    """Names the hard controls that the paraphrase breaks, or the soft ones that it misses."""
    missed = (name for name, holds in paraphrase.constraints.items() if not holds)
    return [name for name in missed if controls.CONTROLS[name].is_hard == is_hard]


def _place(name: str, pools: Sequence[Pool]) -> str:
    """Names the sentences of a paragraph in which a soft control was missed."""
    prose = [pool for pool in pools if pool.segment.is_prose]
    numbers = [
        str(number)
        for number, pool in enumerate(prose, 1)
        if not all(own.fits.get(name, True) for own in pool.chosen or [_unchanged(pool)])
    ]
    return f" in sentence {' or '.join(numbers)}" if len(prose) > 1 else ""


def join(request: Request, pools: Sequence[Pool]) -> Result:
    count, options = max(len(pool.chosen) for pool in pools), pools[0].options
    joined = [_paraphrase(request.text, pools, number) for number in range(count)]
    # A sentence that was left as it is may hold a banned word, or spoil the length.
    kept = [own for own in joined if options.nohard or not _missed(own, is_hard=True)]
    broken = sorted({name for own in joined for name in _missed(own, is_hard=True)})
    if not options.nofilter:  # Those that miss a soft control rank last.
        kept.sort(key=lambda own: len(_missed(own, is_hard=False)))
    notes = shortfalls(request.text, pools, [] if kept else broken)
    if left_out := count - len(kept):
        names = ", ".join(broken)
        notes.append(f"left out {left_out} that broke a control as a whole text: {names}")
    misfits = [name for own in kept for name in _missed(own, is_hard=False)]
    for name in dict.fromkeys(misfits):
        place = _place(name, pools)
        notes.append(f"{misfits.count(name)} of {len(kept)} do not fit the {name}{place}")
    return Result(id=request.id, source=request.text, paraphrases=kept, notes=notes)
