"""Reads tables as people save them, and writes cells that no spreadsheet runs as formulas."""

import collections
import csv
import functools
import io
import itertools
import logging
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from paracore.errors import InputError
from paracore.io.lines import MAX_LINE, Line
from paracore.runtime import files

log = logging.getLogger("sowreap")
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))

Row = tuple[int, list[str]]

_HEAD = 50  # How many lines to look at for the delimiter and the header.
_TALLEST = 100  # The most lines in a row of a table with tabs.
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_DECLARATION = re.compile(r'"?sep=(.)"?')  # Excel's declaration of the delimiter.
_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+|%)?|[-+]")


def _tab_cells(line: str) -> list[str]:
    """Unquotes cells only if quotes are doubled or on every cell, as corpora leave quotes bare."""
    cells = [cell.strip() for cell in line.split("\t")]
    quoted = [_QUOTED.fullmatch(cell) for cell in cells]
    every = all(match or _NUMBER.fullmatch(c) for c, match in zip(cells, quoted, strict=True))
    return [
        match[1].replace('""', '"') if match and ('""' in match[1] or every) else cell
        for cell, match in zip(cells, quoted, strict=True)
    ]


def _quoted_row(lines: Sequence[str], width: int) -> tuple[list[str], int] | None:
    """Returns the first row and its number of lines, if its quotes hold tabs or line breaks.

    Quotes are read this way only if that alone gives the `width` of the row before.
    """
    reader = csv.reader((line + "\n" for line in lines), delimiter="\t", strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    bare = {line.count("\t") + 1 for line in lines[: reader.line_num]}
    if bare == {1}:
        return (cells, reader.line_num) if width <= 1 else None
    fits = len(cells) == width if width else len(cells) > 1
    return (cells, reader.line_num) if fits and bare != {len(cells)} else None


def _tab_rows(lines: Iterator[Line]) -> Iterator[Row]:
    ahead, width = collections.deque[Line](), 0
    while True:
        ahead.extend(itertools.islice(lines, _TALLEST - len(ahead)))
        if not ahead:
            return
        number, line = ahead[0]
        quoted = _quoted_row([text for _, text in ahead], width) if '"' in line else None
        cells, count = quoted or (_tab_cells(line), 1)
        yield number, cells
        width = len(cells) if line.strip() else width
        for _ in range(count):
            ahead.popleft()


def _rows(lines: Iterable[Line], delimiter: str, path: str | Path, strict: bool) -> Iterator[Row]:
    if delimiter == "\t":
        yield from _tab_rows(iter(lines))
        return
    numbers: list[int] = []

    def texts() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            yield line + "\n"

    try:
        for cells in csv.reader(texts(), delimiter=delimiter, strict=strict, skipinitialspace=True):
            yield numbers[0], cells
            numbers.clear()
    except csv.Error as error:
        raise InputError(
            f"{path}, line {numbers[0]}: a quote is misplaced or never closed ({error}); "
            'put the cell in quotes, and double each " inside it'
        ) from error


@functools.cache
def _warn_of_header(path: str | Path, line: int, names: str) -> None:
    log.warning("warning: %s, line %d: reading %s as data, not as a header", path, line, names)


def _delimiter(sample: str, path: str | Path) -> str:
    """Detects the delimiter. Outside CSV files a tab wins, as commas may line up by chance."""
    if "\t" in sample and files.extension(path) != ".csv":
        return "\t"
    import clevercsv  # It is slow to import, and plain text does not need it.

    dialect = clevercsv.Detector().detect(sample, delimiters=",;\t|") if sample else None
    return dialect.delimiter if dialect and dialect.delimiter else "\t"


class Table:
    """A table file. `head` has its first non-blank rows, and `width` their usual cell count."""

    def __init__(self, path: str | Path, lines: Iterator[Line]):
        self._path, self._rest, self._head = path, lines, list(itertools.islice(lines, _HEAD))
        if self._head and (declared := _DECLARATION.fullmatch(self._head[0][1])):
            self.delimiter, self._head = declared[1], self._head[1:]
        else:
            self.delimiter = _delimiter("\n".join(text for _, text in self._head), path)
        rows = _rows(self._head, self.delimiter, path, strict=False)
        self.head = [(n, [cell.strip() for cell in row]) for n, row in rows if "".join(row).strip()]
        self.width = max(statistics.multimode(len(row) for _, row in self.head), default=1)

    def doubt_first_row(self) -> None:
        """Warns if the first row looks like a header, in a table that is read as having none."""
        (line, first), *rest = self.head
        is_names = all(re.fullmatch(r"[^\W\d][\w-]*", cell) for cell in first)
        if is_names and rest and all(any(" " in cell for cell in row) for _, row in rest[:5]):
            _warn_of_header(self._path, line, " | ".join(first))

    def lines(self) -> Iterator[Line]:
        """Returns the file's raw lines. A table can be read only once, by this or by `rows`."""
        return itertools.chain(self._head, self._rest)

    def rows(self, after: int = 0) -> Iterator[Row]:
        """Yields the rows below line `after` that are not blank."""
        lines = (line for line in self.lines() if line[0] > after)
        for number, cells in _rows(lines, self.delimiter, self._path, strict=True):
            if "".join(cells).strip():
                yield number, [cell.strip() for cell in cells]


def as_text_cell(cell: str) -> str:
    """Puts an apostrophe before the cell if a spreadsheet would take it for a formula."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def as_row(cells: Sequence[object], delimiter: str = ",") -> str:
    line = io.StringIO()
    # With CR LF as its line ending, `csv.writer` quotes a cell that has either character.
    csv.writer(line, delimiter=delimiter).writerow(as_text_cell(str(cell)) for cell in cells)
    return line.getvalue().removesuffix("\r\n") + "\n"
