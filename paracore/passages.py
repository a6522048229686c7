"""Splits a request's text into sentences, and joins their paraphrases again."""

import bisect
import dataclasses
import re
import statistics
from collections.abc import Callable, Sequence

from paracore.decoding.demands import Demands
from paracore.decoding.selection import Candidate, Pool
from paracore.errors import InputError
from paracore.requests import Paraphrase, ParsedRequest, Request, Result, controls_of
from paracore.syntax import orders
from paracore.syntax.parser import check_length
from paracore.text import mending
from paracore.text.casing import Casing
from paracore.text.placeholders import Masked
from paracore.text.quotations import quotation_spans
from paracore.text.sentences import split_passage
from paracore.text.style import Sentence, Style, capitalised
from paracore.text.tokens import STRAIGHT_QUOTES, VERBATIM, Token, is_word, words_of

_WHOLE_TEXT = ("order", "follow", "length", "include", "template", "exemplar")
_SHORT = 3  # In words.


@dataclasses.dataclass(frozen=True)
class Part:
    """One sentence of a text, or markup beside one."""

    tokens: Sequence[Token]  # In ordinary case.
    style: Style
    written: str  # As the user wrote it.
    natural: str
    masked: Masked  # What the model reads.
    quotations: Sequence[range] = ()  # The tokens of each, or of its part in this sentence.

    @property
    def quoted(self) -> list[str]:
        """Each quotation, as natural text."""
        words, spaces = words_of(self.tokens), self.masked.sentence.spaces
        spans = (slice(places.start, places.stop) for places in self.quotations)
        return [Sentence(tuple(words[span]), spaces[span]).text for span in spans]

    @property
    def is_prose(self) -> bool:
        """A list's `1.` or `a)` is not, nor is a URL alone."""
        return bool(re.search(r"[^\W\d_](?!\))|[^\W\d_]{2}", re.sub(VERBATIM, "", self.natural)))

    def finish(self, draft: str) -> tuple[str, str]:
        """An output with placeholders restored: as natural text, and in the input's style."""
        source = self.masked.sentence
        text = self.masked.respaced(draft)
        for mend in (mending.with_units, mending.with_abbreviations, mending.with_ending):
            text = mend(text, source)
        opening = re.search(r"\w", re.sub(VERBATIM, "X", re.sub("<[^<>]*>", "", self.natural)))
        if opening and not opening.group().islower() and not self.style.lowercase:
            text = capitalised(text)
        natural = self.masked.restore(text).translate(STRAIGHT_QUOTES)
        styled = Casing(self.written).redone(self.masked.restore(self.style.apply(text)))
        return natural, mending.with_fixed_spaces(styled, self.written)


def _part(
    text: str,
    tokens: Sequence[Token],
    style: Style,
    mask: Callable[[Sentence], Masked],
    quotations: Sequence[tuple[int, int]],
) -> Part:
    check_length(tokens)
    start, written = tokens[0].start, text[tokens[0].start : tokens[-1].end]
    plain = Casing(written).undone()
    tokens = [Token(plain[t.start - start : t.end - start], t.start, t.end) for t in tokens]
    sentence = Sentence.from_tokens(tokens, style)
    starts = [token.start for token in tokens]
    quoted = (range(*(bisect.bisect_left(starts, end) for end in span)) for span in quotations)
    return Part(tokens, style, written, sentence.text, mask(sentence), list(filter(None, quoted)))


def split(request: Request, mask: Callable[[Sentence], Masked]) -> list[Part]:
    """Most controls cover the whole text, which then counts as one sentence."""
    style = Style.of(request.text)
    given = request.tokens if isinstance(request, ParsedRequest) else ()
    tokens = given or style.tokenize(request.text)
    if not any(map(is_word, words_of(tokens))):
        raise InputError("the text has no words")
    if request.order is not None:
        orders.checked(request.order, words_of(tokens))
    whole = given or any(controls_of(request).get(name) for name in _WHOLE_TEXT)
    runs = [tokens] if whole else split_passage(request.text, tokens)
    quotations = quotation_spans(request.text)
    return [_part(request.text, run, style, mask, quotations) for run in runs]


def _joined(
    text: str, parts: Sequence[Part], picks: Sequence[Candidate | None], demands: Demands
) -> Paraphrase:
    """`text` with each sentence replaced by its pick, if it has one."""
    pieces, order, end = [], list[int](), 0
    for part, pick in zip(parts, picks, strict=True):
        start, stop = part.tokens[0].start, part.tokens[-1].end
        pieces += [text[end:start], pick.styled if pick else text[start:stop]]
        order += [
            len(order) + r for r in (pick and pick.order) or orders.identity(len(part.tokens))
        ]
        end = stop
    made = [pick for pick in picks if pick]
    prose = [pick for part, pick in zip(parts, picks, strict=True) if part.is_prose]
    joined = "".join(pieces) + text[end:]
    wishes = {name: all(pick.held[name] for pick in made) for name in made[0].held}
    return Paraphrase(
        text=joined,
        score=round(statistics.fmean(pick.score for pick in made), 4),
        similarity=round(statistics.fmean(pick.similarity if pick else 1 for pick in prose), 4),
        quality=round(min(pick.quality for pick in made), 4),
        order=order if made[0].order else [],
        rules=[rule for pick in made for rule in pick.rules],
        constraints=demands.held(joined, text) | wishes,
    )


def _note(part: Part, pool: Pool, num: int) -> str | None:
    if pool.is_foreign:
        return "the text does not seem to be English"
    if len(pool.chosen) >= num:
        return None
    reasons = ", ".join(f"{count} {reason}" for reason, count in pool.rejected.most_common())
    why = f"of the other candidates, {reasons}" if reasons else "there were no others"
    if not pool.chosen and not pool.changes and len(part.natural.split()) <= _SHORT:
        why = "the text is too short to reword"
    return f"found {len(pool.chosen)} of {num}; {why}"


def _notes(parts: Sequence[Part], pools: Sequence[Pool], num: int) -> list[str]:
    notes = [_note(*both, num) for both in zip(parts, pools, strict=True) if both[0].is_prose]
    if len(notes) > 1:
        return [f"sentence {number}: {note}" for number, note in enumerate(notes, 1) if note]
    return [note for note in notes if note] if notes else ["the text has no words to reword"]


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
    hard = () if nohard else demands.held(request.text, request.text)
    kept = [p for p in joined if all(p.constraints[name] for name in hard)]
    notes = _notes(parts, pools, num)
    if len(kept) < len(joined):
        notes.append(f"left out {len(joined) - len(kept)} that broke a control as a whole text")
    for name in ("template", "exemplar", "similarity"):
        if missed := sum(p.constraints.get(name) is False for p in kept):
            notes.append(f"{missed} of {len(kept)} do not fit the {name}")
    return Result(id=request.id, source=request.text, paraphrases=kept, notes=notes)
