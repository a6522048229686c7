"""The terms in which a format describes a document: blocks of prose, and the marks inside them."""

import dataclasses
import enum
import re
from collections.abc import Iterable
from typing import Protocol

NEWLINE = re.compile(r"\r\n|\r|\n")
SPACES = re.compile(r"[ \t\r\n]+")  # A no-break space is part of its word.
CLOSERS = r"[\"'”’)\]»]*"  # These may follow a sentence's stop.
BRACKETED = r"\[\[[^\[\]]*\]\]|\[[^\[\]]*\]"  # A citation, a wiki link or an editor's remark.

Span = tuple[int, int]


class Place(enum.Enum):
    PARAGRAPH = enum.auto()
    ITEM = enum.auto()
    CELL = enum.auto()


@dataclasses.dataclass(frozen=True)
class Block:
    """A paragraph, list item or table cell, from its first word to its last."""

    source: str
    start: int  # The offset of `source` in the document.
    line: int  # The number of its first line, from 1.
    place: Place
    column: int = 0  # The width of what stands before it on that line, such as a bullet.
    indent: str = ""  # What stands before each further line.


class Role(enum.Enum):
    OPEN = enum.auto()  # It opens a pair, such as emphasis, whose inner words are prose.
    CLOSE = enum.auto()
    KEPT = enum.auto()  # It may move within its sentence, but it never changes.
    BREAK = enum.auto()  # It ends a line, and no sentence runs across it.


@dataclasses.dataclass(frozen=True)
class Mark:
    """A piece of a block that is not prose. Its `name` is what its stand-in will be called."""

    text: str
    start: int
    role: Role
    name: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclasses.dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


class Syntax(Protocol):
    """One document, as its format reads it."""

    blocks: list[Block]

    def marks(self, source: str) -> list[Mark]:
        """Returns the marks of a block's text, in order."""

    def structure(self, text: str) -> object:
        """Returns a value that is equal for two documents if they differ only in their prose."""


def partners(marks: Iterable[Mark]) -> dict[Mark, Mark]:
    """Maps each mark that opens a pair to the one that closes it."""
    pairs, waiting = {}, []
    for mark in marks:
        if mark.role is Role.OPEN:
            waiting.append(mark)
        elif mark.role is Role.CLOSE:
            pairs[waiting.pop()] = mark
    return pairs


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """Returns `text[start:end]` with the edits made. They must be in order, and not overlap."""
    parts = []
    for edit in edits:
        parts += [text[start : edit.start], edit.text]
        start = edit.end
    return "".join([*parts, text[start:end]])


def line_spans(text: str) -> list[Span]:
    """Returns the offsets of each line, without its ending."""
    endings = list(NEWLINE.finditer(text))
    starts = [0, *(ending.end() for ending in endings)]
    ends = [*(ending.start() for ending in endings), len(text)]
    return list(zip(starts, ends, strict=True))


def block_of(text: str, lines: list[Span], start: int, number: int, place: Place) -> Block:
    """Makes a block of `lines` that begins at `start`. Its first line has the given `number`."""
    prefix = text[lines[0][0] : start]
    if len(lines) > 1:
        second = text[lines[1][0] : lines[1][1]]
        indent = second.removesuffix(second.lstrip(" \t"))
    else:
        indent = re.sub(r"\S", " ", prefix)
    source = text[start : lines[-1][1]].rstrip(" \t")
    return Block(source, start, number, place, len(prefix.expandtabs(4)), indent)
