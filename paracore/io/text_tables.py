"""Reads a table that has a text in one of its columns, keeping what is needed to write it back."""

import dataclasses
import itertools
from collections.abc import Iterator

from paracore.errors import InputError
from paracore.io.items import Header, Item
from paracore.io.lines import TextFile
from paracore.io.tables import Row, Table, key_of, place_of
from paracore.runtime import files
from paracore.types import Request

_HEADINGS = ("text", "sentence")


def _by_number(table: Table, number: int, has_header: bool | None) -> tuple[Row | None, int]:
    first = table.first_row
    if not 1 <= number <= table.width:
        raise InputError(f"{table.path} has columns 1 to {table.width}, and no column {number}")
    name = "".join(first.cells[number - 1 : number])
    if has_header or (has_header is None and key_of(name) in _HEADINGS):
        return first, number - 1
    if has_header is None and table.may_have_header():
        raise InputError(
            f"{table.path}, line {first.line}: {' | '.join(first.cells)[:200]} may be a header or "
            "data; give --header or --noheader"
        )
    return None, number - 1


def _find_column(
    table: Table, column: str | None, has_header: bool | None
) -> tuple[Row | None, int]:
    """Returns the header, if there is one, and the text column's index."""
    if column and column.isdecimal():
        return _by_number(table, int(column), has_header)
    rows = [] if has_header is False else table.top
    if table.width == 1 and has_header is not False:  # Nothing tells a title from a full row.
        rows = table.head[: 10 if column else 1]
    for row, name in itertools.product(rows, [column] if column else _HEADINGS):
        if (place := place_of(name, row.cells)) is not None:
            return row, place
    if table.width == 1 and not column:
        return _by_number(table, 1, has_header)
    first = table.first_row
    raise InputError(
        f"{table.path} has no column named {column or ' or '.join(_HEADINGS)}: line {first.line} "
        f"holds {' | '.join(first.cells)[:200]}. Give --column=NAME, or its number if there is no "
        "header"
    )


def _item(row: Row, header: Header, delimiter: str) -> Item:
    dialect, names, count = header.dialect, header.names, len(header.names)
    values, written, error = row.values, row.written, None
    if count == 1 or any(row.cells[count:]):
        if count > 1:
            error = f"{len(values)} cells, not {count}; put quotes around a cell's delimiters"
        rest = written[count - 1 :] if count > 1 else values
        values = [*values[: count - 1], delimiter.join(rest)]
        written = [*written[: count - 1], dialect.cell(values[-1])]
    fields = dict(itertools.zip_longest(names, values[:count], fillvalue=""))
    written = [*written[:count], *[""] * (count - len(written))]
    carried = {name: cell for name, cell in fields.items() if name not in (header.column, "id")}
    request = Request(fields[header.column].strip(), id=fields.get("id", "").strip() or None)
    return Item(row.line, request, fields, carried, error, written, header)


def read_table(file: TextFile, column: str | None, has_header: bool | None) -> Iterator[Item]:
    table = Table(file)
    if not table.head:
        return
    row, place = _find_column(table, column, has_header)
    headings = row.cells if row else [""] * table.width
    names = [heading or f"column {number}" for number, heading in enumerate(headings, 1)]
    after, dialect = row.line if row else 0, table.dialect
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{file.path}, line {after}: two columns are named {twice[0]}")
    if len(names) == 1:  # Nobody quotes the commas in a list of sentences.
        table.delimiter = "\t"
        if not dialect.is_declared:
            delimiter = "\t" if files.extension(file.path) == ".tsv" else ","
            dialect = dataclasses.replace(dialect, delimiter=delimiter)
    header = Header(dialect, names, names[place], row.written if row else None)
    yield from (_item(row, header, table.delimiter) for row in table.rows(after))
