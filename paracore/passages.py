"""Splits a request's text into sentences, and joins their paraphrases again."""

import dataclasses
import re
import statistics
from collections.abc import Callable, Sequence

from paracore.decoding.selection import Candidate, Pool
from paracore.errors import InputError
from paracore.requests import Paraphrase, Request, Result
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


@dataclasses.dataclass(frozen=True)
class Part:
    """One sentence of a text."""

    tokens: Sequence[Token]
    style: Style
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
    """An `order` or `follow` covers the whole text, which then counts as one sentence."""
    request.check()
    style = Style.of(request.text)
    tokens = style.tokenize(request.text)
    if not any(map(is_word, words_of(tokens))):
        raise InputError("the text has no words")
    if request.order is not None:
        orders.checked(request.order, words_of(tokens))
    whole = request.order is not None or request.follow is not None
    parts = []
    for chosen in [tokens] if whole else split_sentences(tokens):
        check_length(chosen)
        sentence = Sentence.from_tokens(chosen, style)
        parts.append(Part(chosen, style, sentence.text, mask(sentence)))
    return parts


def _joined(text: str, parts: Sequence[Part], picks: Sequence[Candidate | None]) -> Paraphrase:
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
    return Paraphrase(
        text="".join(pieces) + text[end:],
        score=round(statistics.fmean(pick.score for pick in made), 4),
        similarity=round(statistics.fmean(pick.similarity if pick else 1 for pick in picks), 4),
        order=order,
        rules=[rule for pick in made for rule in pick.rules],
    )


def assemble(request: Request, parts: Sequence[Part], pools: Sequence[Pool], num: int) -> Result:
    """The nth paraphrase takes each sentence's nth, going round again where one has fewer."""
    paraphrases = [
        _joined(
            request.text, parts, [p.chosen[n % len(p.chosen)] if p.chosen else None for p in pools]
        )
        for n in range(max(len(pool.chosen) for pool in pools))
    ]
    notes = []
    for number, pool in enumerate(pools, 1):
        if len(pool.chosen) < num:
            reasons = ", ".join(
                f"{count} {reason}" for reason, count in pool.rejected.most_common()
            )
            why = f"of the other candidates, {reasons}" if reasons else "there were no other orders"
            place = f"sentence {number}: " if len(pools) > 1 else ""
            notes.append(f"{place}found {len(pool.chosen)} of {num}; {why}")
    return Result(id=request.id, source=request.text, paraphrases=paraphrases, notes=notes)
