"""Splits a request's text into sentences, and joins their paraphrases again."""

import dataclasses
import re
import statistics
from collections.abc import Callable, Sequence

from paracore.decoding.demands import Demands
from paracore.decoding.selection import Candidate, Pool
from paracore.errors import InputError
from paracore.requests import Paraphrase, Request, Result, controls_of
from paracore.syntax import orders
from paracore.syntax.parser import check_length
from paracore.text.placeholders import Masked
from paracore.text.style import Sentence, Style, capitalised, with_ending
from paracore.text.tokens import (
    STRAIGHT_QUOTES,
    VERBATIM,
    Token,
    is_word,
    split_sentences,
    words_of,
)

_WHOLE_TEXT = ("order", "follow", "length", "include", "template", "exemplar")


@dataclasses.dataclass(frozen=True)
class Part:
    """One sentence of a text."""

    tokens: Sequence[Token]
    style: Style
    written: str  # As the user wrote it.
    natural: str
    masked: Masked  # What the model reads.

    def finish(self, draft: str) -> tuple[str, str]:
        """An output with placeholders restored: as natural text, and in the input's style."""
        text = with_ending(self.masked.respaced(draft), self.masked.sentence)
        opening = re.search(r"\w", re.sub(VERBATIM, "X", re.sub("<[^<>]*>", "", self.natural)))
        if opening and not opening.group().islower() and not self.style.lowercase:
            text = capitalised(text)
        natural = self.masked.restore(text).translate(STRAIGHT_QUOTES)
        return natural, self.masked.restore(self.style.apply(text))


def split(request: Request, mask: Callable[[Sentence], Masked]) -> list[Part]:
    """Most controls cover the whole text, which then counts as one sentence."""
    style = Style.of(request.text)
    tokens = style.tokenize(request.text)
    if not any(map(is_word, words_of(tokens))):
        raise InputError("the text has no words")
    if request.order is not None:
        orders.checked(request.order, words_of(tokens))
    whole = any(controls_of(request).get(name) for name in _WHOLE_TEXT)
    parts = []
    for chosen in [tokens] if whole else split_sentences(tokens):
        check_length(chosen)
        sentence = Sentence.from_tokens(chosen, style)
        written = request.text[chosen[0].start : chosen[-1].end]
        parts.append(Part(chosen, style, written, sentence.text, mask(sentence)))
    return parts


def _joined(
    text: str, parts: Sequence[Part], picks: Sequence[Candidate | None], demands: Demands
) -> Paraphrase:
    """`text` with each sentence replaced by its pick, if it has one."""
    pieces, order, end = [], list[int](), 0
    for part, pick in zip(parts, picks, strict=True):
        start, stop = part.tokens[0].start, part.tokens[-1].end
        pieces += [text[end:start], pick.styled if pick else text[start:stop]]
        order += [
            len(order) + r for r in (pick.order if pick else orders.identity(len(part.tokens)))
        ]
        end = stop
    made = [pick for pick in picks if pick]
    joined = "".join(pieces) + text[end:]
    wishes = {name: all(pick.held[name] for pick in made) for name in made[0].held}
    return Paraphrase(
        text=joined,
        score=round(statistics.fmean(pick.score for pick in made), 4),
        similarity=round(statistics.fmean(pick.similarity if pick else 1 for pick in picks), 4),
        order=order if made[0].order else [],
        rules=[rule for pick in made for rule in pick.rules],
        constraints=demands.held(joined, text) | wishes,
    )


def _shortfalls(pools: Sequence[Pool], num: int) -> list[str]:
    notes = []
    for number, pool in enumerate(pools, 1):
        if len(pool.chosen) < num:
            reasons = ", ".join(
                f"{count} {reason}" for reason, count in pool.rejected.most_common()
            )
            why = f"of the other candidates, {reasons}" if reasons else "there were no others"
            place = f"sentence {number}: " if len(pools) > 1 else ""
            notes.append(f"{place}found {len(pool.chosen)} of {num}; {why}")
    return notes


def assemble(
    request: Request,
    parts: Sequence[Part],
    pools: Sequence[Pool],
    num: int,
    demands: Demands,
    nohard: bool,
) -> Result:
    """The nth paraphrase takes each sentence's nth, going round again where one has fewer."""
    picks = (
        [pool.chosen[n % len(pool.chosen)] if pool.chosen else None for pool in pools]
        for n in range(max(len(pool.chosen) for pool in pools))
    )
    joined = [_joined(request.text, parts, own, demands) for own in picks]
    # A sentence that was left as it is may hold a banned word.
    kept = [p for p in joined if nohard or all(demands.held(p.text, request.text).values())]
    notes = _shortfalls(pools, num)
    if len(kept) < len(joined):
        notes.append(f"left out {len(joined) - len(kept)} that broke a control as a whole text")
    for name in ("template", "exemplar", "similarity"):
        if missed := sum(p.constraints.get(name) is False for p in kept):
            notes.append(f"{missed} of {len(kept)} do not fit the {name}")
    return Result(id=request.id, source=request.text, paraphrases=kept, notes=notes)
