"""Puts new sentences into a block, and breaks its lines the way the document does."""

import dataclasses
import itertools
import re
import statistics
from collections.abc import Iterator

from sowreap.rewriting.syntax import (
    CLOSERS,
    NEWLINE,
    SPACES,
    Block,
    Edit,
    Mark,
    Place,
    Role,
    Span,
    Syntax,
    edited,
)

_WIDTHS = range(25, 161)  # Nobody wraps text to a width outside this range.
_RAGGED = 10  # A full line is within this many characters of the width.
_UNWRAPPED = 40  # A line that passes the width by this much was never wrapped.
_SENTENCE_END = re.compile(rf"[.?!:]{CLOSERS}[*_]*(?:\[[^\[\]]*\])*\s*$")
_HARD_BREAK = re.compile(r"(?:  |\\|<br */?>)$")
# At the start of a line, such a word could open a list, a heading, a quotation or another block.
_OPENS_BLOCK = re.compile(
    r"(?:[-+*=_#:~•◦▪–]+|\(?\d+[.)]|\(?[a-z]\)|\[\d+\])$"
    r"|[>|]|<(?!\w+:)|```|~~~|\$\$|:::|!!!|\?\?\?|\\begin|\[.*\]:"
)


def _lines(block: Block) -> list[str]:
    return NEWLINE.split((" " * block.column + block.source).expandtabs(4))


def _wrapped_lengths(block: Block) -> list[int]:
    """Returns the lengths of the lines that were broken in the middle of a sentence."""
    broken = [x for x in _lines(block)[:-1] if not _SENTENCE_END.search(x)]
    lengths = (len(line.rstrip()) for line in broken if not _HARD_BREAK.search(line))
    return [length for length in lengths if length in _WIDTHS]


def _ends_early(line: str, rest: str, width: int) -> bool:
    """Tells whether a line ends with its sentence although the next word would have fitted."""
    word = SPACES.split(rest.lstrip(), maxsplit=1)[0]
    return bool(_SENTENCE_END.search(line)) and len(f"{line.rstrip()} {word}") <= width - _RAGGED


def _could_be_wrapped(block: Block, width: int) -> bool:
    lines = _lines(block)
    ends_early = any(_ends_early(line, below, width) for line, below in itertools.pairwise(lines))
    return max(map(len, lines)) <= width and not ends_early


def _gaps(source: str, marks: list[Mark]) -> list[Span]:
    """Returns the runs of white space at which a line may end."""
    solid = {at for mark in marks if mark.text.strip() for at in range(mark.start, mark.end)}
    return [gap.span() for gap in SPACES.finditer(source) if gap.start() not in solid]


def _words(source: str, marks: list[Mark]) -> Iterator[tuple[str, str]]:
    """Yields each run of text that must stay on one line, after the space that precedes it."""
    gaps = [(0, 0), *_gaps(source, marks), (len(source), len(source))]
    space_before, joined = "", ""
    for (gap_start, start), (end, _) in itertools.pairwise(gaps):
        space, word = source[gap_start:start], source[start:end]
        space = " " if NEWLINE.search(space) else space
        if not joined or joined.endswith("\\") or _OPENS_BLOCK.match(word):
            joined += space + word
        else:
            yield space_before, joined
            space_before, joined = space, word
    yield space_before, joined


@dataclasses.dataclass(frozen=True)
class Layout:
    """How a document breaks its lines."""

    syntax: Syntax
    newline: str
    width: int | None  # The width of its wrapped paragraphs, if it has any.
    is_wrapped: bool = False  # Whether wrapping is its rule, and not an exception.

    @classmethod
    def of(cls, text: str, syntax: Syntax) -> "Layout":
        ending = NEWLINE.search(text)
        newline = ending.group() if ending else "\n"
        blocks = [block for block in syntax.blocks if block.place is not Place.CELL]
        wrapped = [block for block in blocks if _wrapped_lengths(block)]
        if not wrapped:
            return cls(syntax, newline, None)
        median = statistics.median(n for block in wrapped for n in _wrapped_lengths(block))
        lengths = (len(line.rstrip()) for block in wrapped for line in _lines(block))
        width = max(length for length in lengths if length <= median + _RAGGED)
        others = [b for b in blocks if not (_wrapped_lengths(b) or _could_be_wrapped(b, width))]
        return cls(syntax, newline, width, len(wrapped) >= len(others))

    def _width(self, block: Block) -> int | None:
        """Returns the width to which a block is wrapped, or None if it is not."""
        if self.width is None or block.place is Place.CELL:
            return None
        if _wrapped_lengths(block):
            lengths = (len(line) - max(map(len, line.split(" "))) for line in _lines(block))
            return self.width if max(lengths) < self.width + _UNWRAPPED else None
        return self.width if self.is_wrapped and _could_be_wrapped(block, self.width) else None

    def _filled(self, source: str, column: int, indent: str, width: int) -> str:
        """Wraps text whose first word stands at `column`."""
        parts = []
        for space, word in _words(source, self.syntax.marks(source)):
            first, *others = NEWLINE.split(word)  # Code that ran over a line's end still does.
            if space and column + len(space + first) > width:
                parts.append(self.newline + indent)
                space, column = "", len(indent.expandtabs(4))
            parts.append(space + word)
            column = len(others[-1]) if others else column + len(space + word)
        return "".join(parts)

    def _fixed_gaps(self, block: Block, edits: list[Edit], width: int) -> Iterator[Span]:
        """Yields the line breaks that stay: those meant by the author, and those before an edit."""
        marks = self.syntax.marks(block.source)
        breaks = [mark for mark in marks if mark.role is Role.BREAK]
        lines, last_fixed = _lines(block), 0
        for start, end in _gaps(block.source, marks):
            if not NEWLINE.search(block.source, start, end):
                continue
            if any(edit.start < start < edit.end for edit in edits):
                continue
            row = len(NEWLINE.findall(block.source, 0, start))
            is_hard = any(mark.start <= end and start <= mark.end for mark in breaks)
            is_untouched = not any(last_fixed <= edit.start < start for edit in edits)
            if is_hard or is_untouched or _ends_early(lines[row], lines[row + 1], width):
                yield start, end
                last_fixed = end

    def laid_out(self, block: Block, edits: list[Edit]) -> str:
        """Returns a block's source with the edits made, and wrapped again if it was wrapped."""
        source, width = block.source, self._width(block)
        if width is None:
            return edited(source, edits)
        gaps = [(0, 0), *self._fixed_gaps(block, edits, width), (len(source), len(source))]
        runs = []
        for (gap_start, start), (end, _) in itertools.pairwise(gaps):
            if inside := [edit for edit in edits if start <= edit.start < end]:
                margin = NEWLINE.split(source[gap_start:start])[-1]
                column = len(margin.expandtabs(4)) if start else block.column
                text = self._filled(edited(source, inside, start, end), column, block.indent, width)
                runs.append(Edit(start, end, text))
        return edited(source, runs)
