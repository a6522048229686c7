"""Splits tokens into sentences, and separates a sentence from the markup around it."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence

from paracore.text.quotations import quotation_spans
from paracore.text.style import Style
from paracore.text.tokens import EMOTICON, VERBATIM, Token, words_of

Tokens = Sequence[Token]

_CLOSERS, _OPENERS = frozenset("\"'”’)]»"), "\"'“‘([«"
_STOP = re.compile(r"\.|[?!]+|…|\.{3}")
# An abbreviation's stop ends its sentence too, if one of these follows.
_ENDING_ABBREVIATION = re.compile(
    r"(?:\w\.){2,}(?<!e\.g\.)(?<!i\.e\.)|(?:etc|Inc|Ltd|Corp|Co|Jr)\."
)
_STARTERS = frozenset(
    re.findall(
        r"\w+",
        """The This That These Those There Then He She It They We You His Her Its Their Our Your My
        But And However If When What Why How In On At After Before Please""",
    )
)
_MARKER = r"(?:#{1,6}|[-*+•–—>]+|\d{1,3}[.)]|\(?[a-z]\)|\[[ x]\])[ \t]+"
_LEADING_MARKERS = re.compile(f"(?:{_MARKER})+")
_BLOCK_TAG = re.compile(r"</?(?:p|br|hr|li|[uod]l|div|h[1-6]|t[dhr]|table|title)\b.*", re.I | re.S)
_TRAILER = re.compile(r"[#@]\w+|</\w+>")
_SHORT_LINE = 50  # A line that was wrapped to fit a page is longer than this.


def _is_emoji(word: str) -> bool:
    is_picture = unicodedata.category(word[0]) == "So" and word[0] >= "\u2190"
    return is_picture or bool(re.fullmatch(EMOTICON, word))


def _opens_sentence(words: Sequence[str], caseless: bool) -> bool:
    text = "".join(words).lstrip(_OPENERS)
    trails = _TRAILER.fullmatch(words[0]) or _is_emoji(words[0])
    is_code = bool(re.match(VERBATIM, text)) and not trails
    return is_code or text[:1].isupper() or text[:1].isdigit() or (caseless and text[:1].isalpha())


def split_sentences(tokens: Tokens) -> list[Tokens]:
    """Cuts after a stop and what trails it, where a space and a capital or a digit follow.

    Lower-case text is cut without a capital, unless it is pre-tokenised and so already a sentence.
    """
    words = words_of(tokens)
    attached = any(b.text == "." and a.end == b.start for a, b in itertools.pairwise(tokens))
    caseless = attached and "".join(words).islower()
    sentences, start, stopped = [], 0, False
    for index, word in enumerate(words):
        spaced = index > 0 and tokens[index].start > tokens[index - 1].end
        if spaced and (
            (stopped and _opens_sentence(words[index : index + 2], caseless))
            or (word in _STARTERS and _ENDING_ABBREVIATION.fullmatch(words[index - 1]))
        ):
            sentences.append(tokens[start:index])
            start = index
        trails = (not spaced and word in _CLOSERS) or _is_emoji(word) or _TRAILER.fullmatch(word)
        stopped = bool(stopped and trails) or word == "." or word[0] in "?!"
    return [*sentences, tokens[start:]] if tokens else []


def _is_break(text: str, before: Token, after: Token) -> bool:
    gap = text[before.end : after.start]
    if "\t" in gap or gap.count("\n") > 1 or any(_BLOCK_TAG.match(t.text) for t in (before, after)):
        return True
    if "\n" not in gap:
        return False
    line = text[text.rfind("\n", 0, before.end) + 1 : before.end]
    is_finished = line.startswith("#") or (len(line) < _SHORT_LINE and not after.text.islower())
    return is_finished or bool(_LEADING_MARKERS.match(text, after.start))


def _blocks(text: str, tokens: Tokens) -> Iterator[Tokens]:
    """Yields the tokens of each paragraph, heading, list item and table cell."""
    cuts = [i for i in range(1, len(tokens)) if _is_break(text, tokens[i - 1], tokens[i])]
    bounds = itertools.pairwise([0, *cuts, len(tokens)] if tokens else [])
    return (tokens[start:end] for start, end in bounds)


def _unframed(tokens: Tokens) -> list[Tokens]:
    """Returns the tokens before the sentence proper, the sentence, and the tokens after it."""
    words, start, end = words_of(tokens), 0, len(tokens)
    while end > 1 and (_is_emoji(words[end - 1]) or re.fullmatch(VERBATIM, words[end - 1])):
        end -= 1
    if not _STOP.fullmatch(words[end - 1]):  # Without a stop, a URL may be the last word.
        end = len(words)
        while end > 1 and _is_emoji(words[end - 1]):
            end -= 1
    while start < end - 1:
        tag = re.match(r"<(\w+)", words[start])
        if not (_is_emoji(words[start]) or (tag and f"</{tag[1]}>" not in words[start:end])):
            break
        start += 1
    return [tokens[:start], tokens[start:end], tokens[end:]]


def split_passage(text: str, tokens: Tokens) -> list[Tokens]:
    """Splits all the tokens into runs: sentences, and the bullets, tags and emoji around them."""
    runs: list[Tokens] = []
    for block in _blocks(text, tokens):
        markers = _LEADING_MARKERS.match(text, block[0].start)
        count = sum(token.end <= markers.end() for token in block) if markers else 0
        runs.append(block[:count])
        runs += (run for sentence in split_sentences(block[count:]) for run in _unframed(sentence))
    return [run for run in runs if run]


def is_prose(text: str) -> bool:
    """Tells whether a text has words, unlike a list's `1.` or `a)`, or a URL alone."""
    return bool(re.search(r"[^\W\d_](?!\))|[^\W\d_]{2}", re.sub(VERBATIM, "", text)))


def _unquoted(text: str) -> str:
    """Returns the text with spaces in the place of its direct quotations."""
    characters = list(text)
    for start, end in quotation_spans(text):
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def _shows_its_quotations(sentence: str, unquoted: str) -> bool:
    """Tells whether the words that its context puts in quotation marks are in them without it."""
    pairs = zip(_unquoted(sentence), unquoted, strict=True)
    return not any(alone.isalnum() and alone != in_context for alone, in_context in pairs)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Returns the offsets of the sentences that could be reworded, each on its own.

    That leaves out what is not prose, sentences that lie wholly inside a direct quotation, and
    those whose part of one cannot be told without their neighbours.
    """
    unquoted = _unquoted(text)
    runs = split_passage(text, Style.of(text).tokenize(text))
    spans = (slice(run[0].start, run[-1].end) for run in runs)
    return [
        (span.start, span.stop)
        for span in spans
        if is_prose(unquoted[span]) and _shows_its_quotations(text[span], unquoted[span])
    ]
