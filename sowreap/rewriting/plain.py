"""Finds the prose of a plain-text document by its layout."""

import dataclasses
import itertools
import re
from collections.abc import Iterator

from sowreap.rewriting.syntax import (
    BRACKETED,
    CLOSERS,
    Block,
    Edit,
    Mark,
    Place,
    Role,
    Span,
    block_of,
    edited,
    line_spans,
)

_BULLET = re.compile(r"[ \t]*(?:[-*+•◦▪–]|\d{1,3}[.)]|\(\d{1,3}\)|\(?[a-z]\)|\[\d{1,3}\])[ \t]+")
_RULE = re.compile(r"\s*([-=~*_^#])\1{2,}\s*")
# These are a heading, a quoted line, and a row of a table.
_LAID_OUT = re.compile(r"^\s*(?:#+ |>|\|)|\S(?:\t| {4}| \| )\s*\S")
_STOPPED = re.compile(rf"[.?!]{CLOSERS}$")
_BLOCK_INDENT = 4  # Text that is indented this far is code or a quotation.
_FULL_SHARE, _FULL_LEAST = 0.6, 30  # A wrapped line is this long, against the longest and at all.


@dataclasses.dataclass(frozen=True)
class _Line:
    text: str
    span: Span
    number: int

    @property
    def margin(self) -> str:
        return self.text.removesuffix(self.text.lstrip(" \t"))

    @property
    def depth(self) -> int:
        return len(self.margin.expandtabs(_BLOCK_INDENT))

    @property
    def bullet(self) -> str:
        match = _BULLET.match(self.text)
        return match.group() if match else ""


def _prose_runs(text: str) -> Iterator[list[_Line]]:
    """Yields each run of lines between blank lines, headings, tables and fenced code."""
    lines = [_Line(text[a:b], (a, b), number) for number, (a, b) in enumerate(line_spans(text), 1)]
    run: list[_Line] = []
    is_fenced = False
    for line, below in itertools.zip_longest(lines, lines[1:]):
        is_underlined = not run and below and _RULE.fullmatch(below.text)
        is_fence = line.text.lstrip().startswith("```")
        is_fenced ^= is_fence
        words = line.text.removeprefix(line.bullet)
        is_laid_out = _RULE.fullmatch(line.text) or _LAID_OUT.search(words)
        if line.text.strip() and not (is_fenced or is_fence or is_underlined or is_laid_out):
            run.append(line)
        elif run:
            yield run
            run = []
    if run:
        yield run


def _continues(paragraph: list[_Line], line: _Line, longest: int) -> bool:
    """Tells whether a line goes on with a paragraph, unlike the text under a heading."""
    last = paragraph[-1]
    if line.bullet:
        return False
    if len(paragraph) > 1 and line.depth != last.depth:
        return False
    if len(paragraph) == 1 and line.depth > len((last.bullet or last.margin).expandtabs(4)):
        return False
    word = line.text.split()[0]
    is_full = len(f"{last.text} {word}") >= max(_FULL_SHARE * longest, _FULL_LEAST)
    if _STOPPED.search(last.text.rstrip()):
        return is_full or line.depth == last.depth or bool(last.bullet and line.depth)
    return is_full or (word.islower() and not last.text.rstrip().endswith(":"))


def _paragraphs(text: str) -> Iterator[list[_Line]]:
    for run in _prose_runs(text):
        longest = max(len(line.text) for line in run)
        paragraph = run[:1]
        for line in run[1:]:
            if not _continues(paragraph, line, longest):
                yield paragraph
                paragraph = []
            paragraph.append(line)
        yield paragraph


def _blocks(text: str) -> Iterator[Block]:
    is_in_list = False
    for lines in _paragraphs(text):
        first = lines[0]
        is_indented = min(line.depth for line in lines) >= _BLOCK_INDENT
        is_in_list = bool(first.bullet) and (is_in_list or not is_indented)
        if is_in_list or not is_indented:
            start = first.span[0] + len(first.bullet or first.margin)
            place = Place.ITEM if first.bullet else Place.PARAGRAPH
            yield block_of(text, [line.span for line in lines], start, first.number, place)


class PlainText:
    """A document with no markup, other than citations in square brackets."""

    def __init__(self, text: str):
        self.blocks = list(_blocks(text))

    def marks(self, source: str) -> list[Mark]:
        citations = re.finditer(rf"(?:{BRACKETED})(?:\([^()\s]+\))?", source)
        return [Mark(found.group(), found.start(), Role.KEPT, "ref") for found in citations]

    def structure(self, text: str) -> object:
        """Returns the lines that are not prose, and the bullets."""
        blanks = (Edit(b.start, b.start + len(b.source), "") for b in _blocks(text))
        return [line for line in edited(text, blanks).splitlines() if line.strip()]
