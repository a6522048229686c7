"""Readers of the texts to paraphrase: plain lines, JSON Lines, and a column of a table."""

import itertools
import re
from collections.abc import Iterator

from paracore.errors import InputError
from paracore.io import items, parsed_texts, result_files, tables
from paracore.io.items import Item
from paracore.io.lines import Line, read_lines
from paracore.runtime import files
from paracore.types import Request

_PARSED = {
    "trees": parsed_texts.read_trees,
    "conllu": parsed_texts.read_conllu,
    "corenlp": parsed_texts.read_corenlp,
    "orders": parsed_texts.read_orders,
}
FORMATS = ("auto", "text", "jsonl", "csv", "tsv", *_PARSED)
_EXTENSIONS = {".conllu": "conllu", ".trees": "trees", ".ptb": "trees", ".mrg": "trees"}
_HEADINGS = ("text", "sentence")
_TITLE_ROWS = 10


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def _find_column(table: tables.Table, path: str, column: str | None) -> tuple[int, list[str], int]:
    """Returns the header's line number (0 if none), the headings and the text column's index."""
    top = table.head[:_TITLE_ROWS]
    # Below the first full row, a cell that says "text" is data.
    full = next((i for i, (_, row) in enumerate(top) if sum(map(bool, row)) >= table.width), None)
    possible = top if column or full is None else top[: full + 1]
    for (line, cells), wanted in itertools.product(possible, [column] if column else _HEADINGS):
        keys = list(map(_key, cells))
        if _key(wanted) in keys and not wanted.isdecimal():
            return line, cells, cells.index(wanted) if wanted in cells else keys.index(_key(wanted))
    line, cells = next((row for row in top if len(row[1]) == table.width), (0, []))
    if (column or "").isdecimal() or (table.width == 1 and not column):
        place = int(column or 1) - 1
        if not 0 <= place < table.width:
            raise InputError(f"{path} has columns 1 to {table.width}, and no column {column}")
        if cells and _key(cells[place]) in _HEADINGS:
            return line, cells, place
        table.doubt_first_row()
        return 0, [""] * table.width, place
    raise InputError(
        f"{path} has no column named {column or ' or '.join(_HEADINGS)}: line {line} holds "
        f"{' | '.join(cells)[:200]}. Give --column=NAME, or its number if there is no header"
    )


def _read_table(lines: Iterator[Line], path: str, column: str | None) -> Iterator[Item]:
    table = tables.Table(path, lines)
    if not table.head:
        return
    after, headings, place = _find_column(table, path, column)
    names = [heading or f"column {number}" for number, heading in enumerate(headings, 1)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{path}, line {after}: two columns are named {twice[0]}")
    if len(names) == 1:  # Nobody quotes the commas in a list of sentences.
        table.delimiter = "\t"
    for line, cells in table.rows(after):
        if len(names) == 1:
            cells = ["\t".join(cells)]
        row = dict(itertools.zip_longest(names, cells[: len(names)], fillvalue=""))
        carried = {name: cell for name, cell in row.items() if name not in (names[place], "id")}
        request, error = Request(row[names[place]], id=row.get("id") or None), None
        if any(cells[len(names) :]):
            row[names[-1]] = table.delimiter.join(cells[len(names) - 1 :])
            error = f"{len(cells)} cells, not {len(names)}; put quotes around a cell's delimiters"
        yield Item(line, request, row, carried, error)


def _read_json(lines: Iterator[Line], path: str, column: str | None) -> Iterator[Item]:
    for count, (number, line) in enumerate(line for line in lines if line[1].strip()):
        if not count and (line.strip() == "{" or line.lstrip().startswith("[")):
            raise InputError(f"{path} is one JSON document; write one object on each line")
        yield items.from_json(number, line, column)


def format_of(path: str, form: str, column: str | None) -> str:
    """Resolves `auto` by the extension. Plain text is read as a table if a `column` is named."""
    if form == "auto":
        form = _EXTENSIONS.get(files.extension(path)) or result_files.format_of(path)
        return "csv" if column and form == "text" else form
    return form


def _authors_format(first: str) -> str:
    """Detects the SOW-REAP authors' formats by the first line, since their files end in .txt."""
    ranks = sorted(map(int, first.split())) if parsed_texts.RANKS.fullmatch(first[:2000]) else []
    if len(ranks) > 2 and ranks == list(range(1, len(ranks) + 1)):
        return "orders"
    return "corenlp" if parsed_texts.CORENLP_HEADING.match(first) else "text"


def read_items(
    path: str, form: str = "auto", column: str | None = None, encoding: str | None = None
) -> Iterator[Item]:
    """Yields an item for each input, numbered from 1 if it has no id. Blank lines are skipped."""
    lines = itertools.dropwhile(lambda line: not line[1].strip(), read_lines(path, encoding))
    first = list(itertools.islice(lines, 1))
    every, chosen = itertools.chain(first, lines), format_of(path, form, column)
    if form == "auto" and chosen == "text" and first:
        chosen = _authors_format(first[0][1])
    if chosen == "jsonl":
        found = _read_json(every, path, column)
    elif chosen in ("csv", "tsv"):
        found = _read_table(every, path, column)
    elif column:
        raise InputError(f"--column needs a table or JSON Lines, but {path} is read as {chosen}")
    elif chosen in _PARSED:
        found = _PARSED[chosen](every, path)
    else:
        filled = ((number, line) for number, line in every if line.strip())
        found = (Item(n, Request(line), {"text": line}, {"line": n}) for n, line in filled)
    return map(items.numbered, found, itertools.count(1))
