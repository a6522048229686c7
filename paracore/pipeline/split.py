"""Step 2: splits a request's text into sentences, each in the form that a model reads."""

import bisect
import dataclasses
import re
from collections.abc import Callable, Sequence

from paracore.errors import InputError
from paracore.pipeline.controls import CONTROLS, Controls
from paracore.syntax import orders
from paracore.syntax.parser import check_length
from paracore.syntax.trees import Tree
from paracore.text import placeholders, sentences
from paracore.text.casing import Casing
from paracore.text.endings import with_ending
from paracore.text.placeholders import Masked
from paracore.text.quotations import quotation_spans
from paracore.text.restoring import restored
from paracore.text.style import Sentence, Style, capitalised
from paracore.text.tokens import STRAIGHT_QUOTES, VERBATIM, Token, is_word, words_of
from paracore.types import Request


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


def split(
    request: Request, controls: Controls, mask: Callable[[Sentence], Masked]
) -> list[Segment]:
    """Returns the text's segments. Under a whole-text control, the text is a single segment."""
    style = Style.of(request.text)
    given = request.tokens if isinstance(request, ParsedRequest) else ()
    tokens = given or style.tokenize(request.text)
    if not any(map(is_word, words_of(tokens))):
        raise InputError("the text has no words")
    if request.order is not None:
        orders.checked(request.order, words_of(tokens))
    whole = given or any(CONTROLS[name].is_whole_text for name in controls)
    runs = [tokens] if whole else sentences.split_passage(request.text, tokens)
    quotations = quotation_spans(request.text)
    return [_segment(request.text, run, style, mask, quotations) for run in runs]
