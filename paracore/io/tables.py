"""Reads tables as people save them."""

import collections
import csv
import itertools
import re
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from paracore.errors import InputError
from paracore.io.dialects import NUMBER, Dialect
from paracore.io.lines import MAX_LINE, Line, TextFile, ending_of
from paracore.runtime import files

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))

_HEAD = 50  # How many lines to look at for the delimiter and the header.
_TALLEST = 100  # The most lines in a row of a table with tabs.
_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_DECLARATION = re.compile(r'"?sep=(.)"?\s*')  # Excel's declaration of the delimiter.
_NAME = re.compile(r"[^\W\d][\w-]*(?: [\w#()-]+){0,2}")


class Row(NamedTuple):
    line: int
    values: list[str]  # The cells, without their quotes.
    written: list[str]  # The cells as the file holds them.

    @property
    def cells(self) -> list[str]:
        """Returns the values without the spaces around them."""
        return [value.strip() for value in self.values]


def key_of(heading: str) -> str:
    """Returns the form in which column names are compared: only letters and digits, uncased."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def place_of(name: str, names: Sequence[str]) -> int | None:
    """Finds a column by its exact name or, failing that, by its key."""
    if name in names:
        return names.index(name)
    key = key_of(str(name))
    return next((i for i, own in enumerate(names) if key_of(str(own)) == key != ""), None)


def _parsed_row(line: int, values: list[str], text: str, delimiter: str) -> Row:
    """Pairs the values that `csv` found in a row's text with the stretches that held them."""
    cell = rf"(?:^|{re.escape(delimiter)})( *{_QUOTED}|[^{re.escape(delimiter)}]*)"
    padded = " " + text.rstrip("\r\n")  # The space keeps an empty first cell from being skipped.
    first, *others = re.findall(cell, padded)
    return Row(line, values, [first[1:], *others])


def _bare_row(line: int, text: str) -> Row:
    """Unquotes cells only if quotes are doubled or on every cell, as corpora leave quotes bare."""
    written = text.rstrip("\r\n").split("\t")
    cells = [cell.strip() for cell in written]
    quoted = [cell if re.fullmatch(_QUOTED, cell) else "" for cell in cells]
    every = all(own or NUMBER.fullmatch(cell) for cell, own in zip(cells, quoted, strict=True))
    values = [
        own[1:-1].replace('""', '"') if own and (every or '""' in own[1:-1]) else cell
        for cell, own in zip(written, quoted, strict=True)
    ]
    return Row(line, values, written)


def _quoted_row(lines: Sequence[Line], width: int) -> tuple[Row, int] | None:
    """Returns the first row and its number of lines, if its quotes hold tabs or line breaks.

    Quotes are read this way only if that alone gives the `width` of the row before.
    """
    reader = csv.reader((text for _, text in lines), delimiter="\t", strict=True)
    try:
        values = next(reader)
    except csv.Error:
        return None
    texts = [text for _, text in lines[: reader.line_num]]
    bare = {text.count("\t") + 1 for text in texts}
    if bare == {1}:
        fits = width <= 1
    else:
        fits = (len(values) == width if width else len(values) > 1) and bare != {len(values)}
    return (_parsed_row(lines[0][0], values, "".join(texts), "\t"), len(texts)) if fits else None


def _tab_rows(lines: Iterator[Line]) -> Iterator[Row]:
    ahead, width = collections.deque[Line](), 0
    while True:
        ahead.extend(itertools.islice(lines, _TALLEST - len(ahead)))
        if not ahead:
            return
        number, line = ahead[0]
        quoted = _quoted_row(list(ahead), width) if '"' in line else None
        row, count = quoted or (_bare_row(number, line), 1)
        yield row
        width = len(row.values) if line.strip() else width
        for _ in range(count):
            ahead.popleft()


def _rows(lines: Iterable[Line], delimiter: str, path: str | Path, strict: bool) -> Iterator[Row]:
    if delimiter == "\t":
        yield from _tab_rows(iter(lines))
        return
    taken: list[Line] = []

    def texts() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line[1]

    try:
        for values in csv.reader(
            texts(), delimiter=delimiter, strict=strict, skipinitialspace=True
        ):
            yield _parsed_row(taken[0][0], values, "".join(text for _, text in taken), delimiter)
            taken.clear()
    except csv.Error as error:
        raise InputError(
            f"{path}, line {taken[0][0]}: a quote is misplaced or never closed ({error}); "
            'put the cell in quotes, and double each " inside it'
        ) from error


def _delimiter(sample: str, path: str | Path) -> str:
    """Detects the delimiter. Outside CSV files a tab wins, as commas may line up by chance."""
    if "\t" in sample and files.extension(path) != ".csv":
        return "\t"
    import clevercsv  # It is slow to import, and plain text does not need it.

    dialect = clevercsv.Detector().detect(sample, delimiters=",;\t|") if sample else None
    return dialect.delimiter if dialect and dialect.delimiter else "\t"


def _is_unlike_data(first: str, below: Sequence[str]) -> bool:
    if all(map(NUMBER.fullmatch, below)):
        return not NUMBER.fullmatch(first)
    return bool(_NAME.fullmatch(first)) and not any(map(_NAME.fullmatch, below))


class Table:
    """A table file. `head` has its first non-blank rows, and `width` their usual cell count."""

    def __init__(self, file: TextFile):
        self.path = file.path
        self._rest = itertools.dropwhile(lambda line: not line[1].strip(), file.lines())
        self._head = list(itertools.islice(self._rest, _HEAD))
        first = self._head[0][1] if self._head else ""
        if declared := _DECLARATION.fullmatch(first):
            self._head.pop(0)
        sample = "\n".join(text.rstrip("\r\n") for _, text in self._head).replace("\0", "")
        self.delimiter = declared[1] if declared else _delimiter(sample, self.path)
        self.dialect = Dialect(
            self.delimiter, file.encoding, ending_of(first), bool(declared), file.mark
        )
        rows = _rows(self._head, self.delimiter, self.path, strict=False)
        self.head = [row for row in rows if any(row.cells)]
        self.width = max(statistics.multimode(len(row.values) for row in self.head), default=1)

    @property
    def top(self) -> list[Row]:
        """Returns the rows that may be the header: any titles, and the first full row."""
        full = (i for i, row in enumerate(self.head) if sum(map(bool, row.cells)) >= self.width)
        return self.head[: next(full, len(self.head)) + 1]

    @property
    def first_row(self) -> Row:
        """Returns the first row below any titles, which fill a single cell of a wider table."""
        wide = (row for row in self.top if sum(map(bool, row.cells)) > 1)
        return next(wide, self.head[0])

    def header(self, names_columns: Callable[[list[str]], object]) -> Row | None:
        """Returns the first row of `top` for whose cells the function is true."""
        return next((row for row in self.top if names_columns(row.cells)), None)

    def may_have_header(self, has_known_name: bool = False) -> bool:
        """Tells whether the first row is so like a header that users must say what it is."""
        first = self.first_row
        below = [row.cells for row in self.head if row.line > first.line][:5]
        columns = zip(first.cells, zip(*below, strict=False), strict=False)
        is_unlike = has_known_name or any(_is_unlike_data(*column) for column in columns)
        return is_unlike and not any(cell.endswith((".", "!")) for cell in first.cells)

    def lines(self) -> Iterator[Line]:
        """Returns the file's raw lines. A table can be read only once, by this or by `rows`."""
        return itertools.chain(self._head, self._rest)

    def rows(self, after: int = 0) -> Iterator[Row]:
        """Yields the rows that start below line `after` and are not blank."""
        later = [row.line for row in self.head if row.line > after]
        start = later[0] if later and after else after + 1  # A header may span several lines.
        lines = (line for line in self.lines() if line[0] >= start)
        rows = _rows(lines, self.delimiter, self.path, strict=True)
        return (row for row in rows if any(row.cells))
