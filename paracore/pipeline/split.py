"""Step 2: splits a request's text into sentences, each in the form that a model reads."""

import bisect
import dataclasses
import itertools
import re
from collections.abc import Callable, Sequence

from paracore.errors import InputError
from paracore.pipeline.controls import Controls, enforced
from paracore.syntax import orders
from paracore.syntax.parser import check_length
from paracore.syntax.trees import Tree
from paracore.text import placeholders, sentences
from paracore.text.casing import Casing
from paracore.text.endings import with_ending
from paracore.text.patterns import words_in
from paracore.text.placeholders import Masked
from paracore.text.quotations import quotation_spans
from paracore.text.restoring import restored
from paracore.text.style import Sentence, Style, capitalised
from paracore.text.tokens import MAX_TOKENS, STRAIGHT_QUOTES, VERBATIM, Token, is_word, words_of
from paracore.types import Request

_SHORT = 3  # A sentence of at most this many words is seldom reworded.


@dataclasses.dataclass(frozen=True, kw_only=True)
class ParsedRequest(Request):
    """One sentence with its tokens. Its `tree` and `heads`, if given, override the parser's."""

    tokens: tuple[Token, ...]
    tree: Tree | None = None
    heads: tuple[int, ...] | None = None


@dataclasses.dataclass(frozen=True)
class Segment:
    """One sentence of a text, or markup beside one."""

    tokens: Sequence[Token]  # The tokens, converted to ordinary case.
    style: Style
    written: str  # The sentence as the user wrote it.
    natural: str
    masked: Masked  # The sentence as the model reads it, with placeholders.
    quotations: Sequence[range] = ()  # The token range of each quotation's part in this sentence.

    @property
    def quoted(self) -> list[str]:
        """Returns each quotation as natural text."""
        words, spaces = words_of(self.tokens), self.masked.sentence.spaces
        spans = (slice(places.start, places.stop) for places in self.quotations)
        return [Sentence(tuple(words[span]), spaces[span]).text for span in spans]

    @property
    def is_prose(self) -> bool:
        return sentences.is_prose(self.natural)

    @property
    def is_short(self) -> bool:
        return len(self.natural.split()) <= _SHORT

    @property
    def is_quoted(self) -> bool:
        """Tells whether every word lies in a quotation."""
        quoted = set(itertools.chain(*self.quotations))
        return all(i in quoted for i, token in enumerate(self.tokens) if is_word(token.text))

    def finish(self, output: str) -> tuple[str, str]:
        """Returns the output, placeholders restored, as natural text and in the input's style."""
        source = self.masked.sentence
        text = with_ending(restored(placeholders.respaced(output), source.text), source)
        opening = re.search(r"\w", re.sub(VERBATIM, "X", re.sub("<[^<>]*>", "", self.natural)))
        if opening and not opening.group().islower() and not self.style.lowercase:
            text = capitalised(text)
        natural = self.masked.restore(text).translate(STRAIGHT_QUOTES)
        styled = Casing(self.written).redone(self.masked.restore(self.style.apply(text)))
        return natural, restored(styled, self.written)


def _segment(
    text: str,
    tokens: Sequence[Token],
    style: Style,
    mask: Callable[[Sentence], Masked],
    quotations: Sequence[tuple[int, int]],
) -> Segment:
    check_length(tokens)
    start, written = tokens[0].start, text[tokens[0].start : tokens[-1].end]
    plain = Casing(written).undone()
    tokens = [Token(plain[t.start - start : t.end - start], t.start, t.end) for t in tokens]
    sentence = Sentence.from_tokens(tokens, style)
    starts = [token.start for token in tokens]
    quoted = (range(*(bisect.bisect_left(starts, end) for end in span)) for span in quotations)
    return Segment(
        tokens, style, written, sentence.text, mask(sentence), list(filter(None, quoted))
    )


def _is_indivisible(text: str, runs: Sequence[Sequence[Token]], controls: Controls) -> bool:
    """Tells whether a control can be met only if words move from one run to another."""
    order, bounds = controls.get("order"), itertools.accumulate(map(len, runs))
    if order and any(max(order[:bound]) > bound for bound in bounds):
        return True
    texts = (text[run[0].start : run[-1].end] for run in runs)
    is_prose = [sentences.is_prose(own) for own in texts if words_in(own)] or [False]
    return any(
        (pattern.opens and not is_prose[0])
        or (pattern.closes and not is_prose[-1])
        or (pattern.opens and pattern.closes and len(pattern.runs) == 1)
        for pattern in enforced(controls).include
    )


def _check_reach(controls: Controls, segments: Sequence[Segment]) -> None:
    limit = MAX_TOKENS * max(sum(segment.is_prose for segment in segments), 1)
    if (length := controls.get("length")) and length[0] > limit:
        raise InputError(f"length must be from 1 to {limit} words for this text, not {length[0]}")


def split(
    request: Request, controls: Controls, mask: Callable[[Sentence], Masked]
) -> list[Segment]:
    """Returns the text's segments. If its controls cannot be shared, it is a single segment."""
    style = Style.of(request.text)
    given = request.tokens if isinstance(request, ParsedRequest) else ()
    tokens = given or style.tokenize(request.text)
    if not any(map(is_word, words_of(tokens))):
        raise InputError("the text has no words")
    if request.order is not None:
        orders.checked(request.order, words_of(tokens))
    runs = [tokens] if given else sentences.split_passage(request.text, tokens)
    if len(runs) > 1 and _is_indivisible(request.text, runs, controls):
        runs = [tokens]
    quotations = quotation_spans(request.text)
    segments = [_segment(request.text, run, style, mask, quotations) for run in runs]
    _check_reach(controls, segments)
    return segments
