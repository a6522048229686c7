"""Step 7: joins the sentences' chosen candidates into paraphrases of the whole text."""

import statistics
from collections.abc import Sequence

from paracore.pipeline import controls
from paracore.pipeline.candidate import Candidate
from paracore.pipeline.notes import shortfalls
from paracore.pipeline.pool import Pool
from paracore.syntax import orders
from paracore.types import Paraphrase, Request, Result


def _paraphrase(text: str, pools: Sequence[Pool], number: int) -> Paraphrase:
    """Joins the candidate at index `number` of each sentence, cycling where one has too few."""
    parts, similarities, end = [], [], 0
    picks, order = list[Candidate](), list[int]()
    for pool in pools:
        tokens = pool.segment.tokens
        if pool.chosen:
            picks.append(pick := pool.chosen[number % len(pool.chosen)])
        else:
            pick = Candidate(pool.source.text, pool.segment.written, similarity=1)
        parts += [text[end : tokens[0].start], pick.styled]
        order += [len(order) + rank for rank in pick.order or orders.identity(len(tokens))]
        if pool.segment.is_prose:
            similarities.append(pick.similarity)
        end = tokens[-1].end
    joined = "".join(parts) + text[end:]
    fits = {name: all(pick.fits[name] for pick in picks) for name in picks[0].fits}
    return Paraphrase(
        text=joined,
        score=round(statistics.fmean(pick.log_prob for pick in picks), 4),
        similarity=round(statistics.fmean(similarities), 4),
        quality=round(min(pick.quality for pick in picks), 4),
        order=order if picks[0].order else [],
        rules=[rule for pick in picks for rule in pick.rules],
        constraints=controls.held(pools[0].controls, text, joined) | fits,
    )


def _obeys_hard_controls(paraphrase: Paraphrase) -> bool:
    verdicts = paraphrase.constraints.items()
    return all(holds for name, holds in verdicts if controls.CONTROLS[name].is_hard)


def join(request: Request, pools: Sequence[Pool]) -> Result:
    count, notes = max(len(pool.chosen) for pool in pools), shortfalls(pools)
    kept = [_paraphrase(request.text, pools, number) for number in range(count)]
    if not pools[0].options.nohard:  # A sentence that was left as it is may hold a banned word.
        kept = list(filter(_obeys_hard_controls, kept))
    if len(kept) < count:
        notes.append(f"left out {count - len(kept)} that broke a control as a whole text")
    for name in pools[0].controls:
        missed = sum(paraphrase.constraints.get(name) is False for paraphrase in kept)
        if missed and not controls.CONTROLS[name].is_hard:
            notes.append(f"{missed} of {len(kept)} do not fit the {name}")
    return Result(id=request.id, source=request.text, paraphrases=kept, notes=notes)
