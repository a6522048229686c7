"""A data set in a CSV or TSV file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from paracore.errors import InputError
from paracore.io.dialects import quoted
from paracore.io.items import Item
from paracore.io.texts import Source
from sowreap.augmenting import outputs
from sowreap.augmenting.columns import Columns
from sowreap.augmenting.examples import Addition, Additions, Example


def _is_quoted(cell: str) -> bool:
    return cell.strip().startswith('"') and cell.strip().endswith('"')


class TableDataset:
    def __init__(self, source: Source, label: str | None):
        first = next(source.items(), None)
        if first is None or first.header is None:
            raise InputError(f"{source.path} has no rows")
        self._source, self._header, self._dialect = source, first.header, first.header.dialect
        names = self._header.names
        if label and label.isdecimal() and 1 <= int(label) <= len(names):
            label = names[int(label) - 1]
        self._columns = Columns.of(self._rows, self._header.column, label, str(source.path))
        origins = self._columns.origins
        self._added = [name for name in (origins.origin, origins.quality) if name not in names]
        self._quotes_all = all(map(_is_quoted, self._header.written or first.written))

    def _rows(self) -> Iterator[Mapping[str, Any]]:
        return (item.row for item in self._source.items())

    def examples(self) -> Iterator[Example]:
        for item in self._source.items():
            yield self._columns.example(item.row, f"line {item.line}", item.error)

    def can_hold(self, example: Example, addition: Addition) -> bool:
        return self._dialect.can_encode(addition.text)

    def _cell(self, value: Any, has_bare_quotes: bool = False) -> str:
        """Returns a cell of ours, quoted as the file's own cells are."""
        if not isinstance(value, str | None):
            return str(value)
        text = value or ""
        if self._quotes_all:
            return quoted(text)
        if has_bare_quotes and text.isprintable() and not text.startswith('"'):
            return text
        return self._dialect.cell(text)

    def _line(self, item: Item, changes: Mapping[str, Any]) -> str:
        cells = dict(zip(self._header.names, item.written, strict=True))
        written = cells[self._columns.text]
        is_bare = self._dialect.delimiter == "\t" and '"' in written and not _is_quoted(written)
        for name, value in changes.items():
            cells[name] = self._cell(value, is_bare)
        return self._dialect.row(cells.values())

    def _heading(self, written: Sequence[str] | None) -> str:
        if written is None:
            return self._dialect.opening
        return self._dialect.opening + self._dialect.row([*written, *map(self._cell, self._added)])

    def write(self, output: str, additions: Additions) -> None:
        with outputs.writer(output, self._dialect) as write:
            write(self._heading(self._header.written))
            for number, item in enumerate(self._source.items(), 1):
                write(self._line(item, self._columns.origins.missing(item.row, number)))
            pairs = zip(self._source.items(), additions, strict=True)
            for number, (item, own) in enumerate(pairs, 1):
                for addition in own:
                    write(self._line(item, self._columns.changes(item.row, number, addition)))
