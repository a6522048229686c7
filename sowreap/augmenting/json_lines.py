"""A data set with a JSON object on each line. Every key is data, and none is a control."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from paracore.errors import InputError, attempt
from paracore.io.items import parse_json
from paracore.io.lines import read_lines
from paracore.io.texts import json_lines
from sowreap.augmenting import outputs
from sowreap.augmenting.columns import Columns
from sowreap.augmenting.examples import Addition, Additions, Example
from sowreap.augmenting.origins import Row


class _Record(NamedTuple):
    line: int
    written: str
    row: Row
    error: str | None = None


def _record(line: int, written: str) -> _Record:
    parsed = attempt(parse_json, written)
    if isinstance(parsed, dict):
        return _Record(line, written, parsed)
    error = str(parsed) if isinstance(parsed, InputError) else "not a JSON object"
    return _Record(line, written, {}, error)


class JsonLinesDataset:
    def __init__(self, path: str, encoding: str | None, column: str | None, label: str | None):
        self._path, self._dialect = path, outputs.dialect_of(path, encoding)
        if not any(self._rows()):
            raise InputError(f"{path} has no line that is a JSON object with keys")
        self._columns = Columns.of(self._rows, column, label, path)

    def _records(self) -> Iterator[_Record]:
        for line in json_lines(read_lines(self._path, self._dialect.encoding), self._path):
            yield _record(*line)

    def _rows(self) -> Iterator[Row]:
        return (record.row for record in self._records())

    def examples(self) -> Iterator[Example]:
        for record in self._records():
            yield self._columns.example(record.row, f"line {record.line}", record.error)

    def can_hold(self, example: Example, addition: Addition) -> bool:
        return True

    def _dumped(self, row: Row) -> str:
        """Writes a row, with escapes beyond ASCII unless the file is in Unicode."""
        text, dialect = json.dumps(row, ensure_ascii=False), self._dialect
        is_unicode = dialect.encoding.lower().startswith("utf")
        return text if is_unicode and dialect.can_encode(text) else json.dumps(row)

    def _original(self, record: _Record, number: int) -> str:
        """Returns a line as it was written, with the keys that it lacks before its last brace."""
        missing = self._columns.origins.missing(record.row, number)
        if record.error or not missing:
            return record.written
        if not record.row or missing.keys() & record.row.keys():
            return self._dumped({**record.row, **missing})
        opening = record.written.rstrip().removesuffix("}")
        return f"{opening}, {json.dumps(missing).removeprefix('{')}"

    def write(self, output: str, additions: Additions) -> None:
        newline = self._dialect.newline
        with outputs.writer(output, self._dialect) as write:
            for number, record in enumerate(self._records(), 1):
                write(self._original(record, number) + newline)
            for number, (row, own) in enumerate(zip(self._rows(), additions, strict=True), 1):
                for addition in own:
                    changes = self._columns.changes(row, number, addition)
                    write(self._dumped({**row, **changes}) + newline)
