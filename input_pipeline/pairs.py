"""Readers of pair files."""

import dataclasses
import functools
import itertools
import logging
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from paracore.errors import InputError
from paracore.io import tables
from paracore.io.lines import Line, TextFile
from paracore.runtime import files

log = logging.getLogger("sowreap")

FORMATS = ("auto", "tsv", "paranmt", "alternating", "groups")
_TEXT = "(?:sentence|sent|text|question|s|q)"
_HEADINGS = {
    "source": rf"(?:source|src|input|original|translation){_TEXT}?|{_TEXT}[1a]?",
    "target": rf"(?:target|tgt|trg|reference|ref|paraphrase|output){_TEXT}?1?|{_TEXT}[2b]",
    "group": "group(?:id)?",
    "score": "(?:para)?score",
    "label": "label|(?:is)?duplicate|isparaphrase|quality",
    "correction": "correction",
    "grade": "grade",
}
_COSINE = re.compile(r"-?(0?[.,]\d+|1[.,]0+\d?|\d\.\d+e-\d+)", re.IGNORECASE)
_FIELDS = ("source", "target", "group", "label")  # Those that `Reading.columns` names, in order.

Columns = dict[str, int]  # Each field's place in a row.
Layout = tuple[int, Columns, int]  # The header's line or 0, the columns, and a row's most cells.


@dataclasses.dataclass(frozen=True)
class Pair:
    """A source and its target. Pairs of one `group` never straddle the training and dev sets."""

    line: int
    source: str
    target: str
    group: str
    score: float = math.nan
    label: str | None = None  # The label is None if the file has no such column.
    correction: str = ""  # A correct target to use in place of a flawed one.
    grade: str = ""  # A second reader's opinion, which only the judge's training reads.


@dataclasses.dataclass(frozen=True)
class BadLine:
    line: int
    reason: str


@dataclasses.dataclass(frozen=True)
class Reading:
    """The options for reading a pair file.

    Attributes:
        label: The label that marks a paraphrase.
        columns: The names or numbers of the source's column, the target's, and maybe the group's
            and the label's. An empty name skips one of the last two.
        has_header: Whether a table whose columns are numbered has a header, if the user has said.
    """

    input_format: str = "auto"
    label: str | None = None
    encoding: str | None = None
    columns: Sequence[str] | None = None
    has_header: bool | None = None


AUTO = Reading()


def corpus_name(path: str | Path) -> str:
    return Path(re.sub(r"\.(gz|xz)$", "", str(path))).stem


def _pair(line: int, source: str, target: str, group: str = "") -> Pair | BadLine:
    if not source or not target:
        return BadLine(line, "a side is empty")
    return Pair(line, source, target, group or target.lower())


def _read_alternating(every: Iterator[Line], path: str | Path) -> Iterator[Pair | BadLine]:
    lines, gap = (line for line in every if line[1].strip()), 0
    for (number, source), second in itertools.zip_longest(lines, lines):
        gap = gap or (second[0] - number if second else 1)
        if second is None or second[0] - number != gap:  # It would shift every later pair.
            raise InputError(
                f"{path}, line {number}: this sentence has no partner on the next line"
            )
        yield _pair(number, source.strip(), second[1].strip())


def _read_groups(every: Iterator[Line]) -> Iterator[Pair | BadLine]:
    lines = ((number, line.strip()) for number, line in every)
    for is_filled, block in itertools.groupby(lines, lambda line: bool(line[1])):
        if is_filled:
            (first, source), *targets = block
            if not targets:
                yield BadLine(first, "a group has only one sentence")
            for number, target in targets:
                yield Pair(number, source, target, group=source.lower())


def _usual_columns(cells: list[str]) -> Columns:
    """Returns the columns that have one of the usual headings. A field's own name goes first."""
    keys, columns = list(map(tables.key_of, cells)), {}
    for name, heading in _HEADINGS.items():
        places = [i for i, key in enumerate(keys) if re.fullmatch(heading, key) and len(key) > 1]
        if places:
            columns[name] = keys.index(name) if name in keys else places[0]
    return columns


def _is_usual_header(cells: list[str]) -> bool:
    return {"source", "target"} <= _usual_columns(cells).keys()


@functools.cache
def _warn_of_columns(path: str | Path, names: str) -> None:
    log.warning("warning: %s: not reading %s", path, names)


def _check_is_data(table: tables.Table, reading: Reading, advice: str) -> None:
    first = table.first_row
    has_known_name = not _usual_columns(first.cells).keys().isdisjoint(("source", "target"))
    if reading.has_header is None and table.may_have_header(has_known_name):
        raise InputError(
            f"{table.path}, line {first.line}: {' | '.join(first.cells)[:200]} may be a header or "
            f"a pair; give {advice} or --noheader"
        )


def _chosen_layout(table: tables.Table, names: Sequence[str], reading: Reading) -> Layout:
    """Finds the columns that the user has named or numbered."""
    if not (2 <= len(names) <= len(_FIELDS) and all(names[:2])):
        raise InputError(f"--columns takes SOURCE,TARGET[,GROUP[,LABEL]], not {','.join(names)}")
    chosen = {field: name for field, name in zip(_FIELDS, names, strict=False) if name}
    if all(name.isdecimal() for name in chosen.values()):
        places = {field: int(name) - 1 for field, name in chosen.items()}
        if not all(0 <= place < table.width for place in places.values()):
            raise InputError(f"{table.path} has only columns 1 to {table.width}")
        header = table.first_row if reading.has_header else table.header(_is_usual_header)
        if not header:
            _check_is_data(table, reading, "--header")
            return 0, places, table.width
    else:
        keys = {field: tables.key_of(name) for field, name in chosen.items()}
        header = table.header(lambda cells: set(keys.values()) <= set(map(tables.key_of, cells)))
        if not header:
            raise InputError(
                f"{table.path} lacks one of the columns {', '.join(chosen.values())}: line "
                f"{table.first_row.line} holds {' | '.join(table.first_row.cells)[:200]}"
            )
        places = {f: [*map(tables.key_of, header.cells)].index(key) for f, key in keys.items()}
    others = {f: p for f, p in _usual_columns(header.cells).items() if p not in places.values()}
    return header.line, others | places, len(header.cells)


def _layout(table: tables.Table, path: str | Path, reading: Reading) -> Layout:
    if reading.columns:
        return _chosen_layout(table, reading.columns, reading)
    if reading.has_header is not False and (header := table.header(_is_usual_header)):
        columns = _usual_columns(header.cells)
        others = [c for i, c in enumerate(header.cells) if c and i not in columns.values()]
        if set(map(str.lower, others)) - {"id", "index"}:
            _warn_of_columns(path, ", ".join(others))
        return header.line, columns, len(header.cells)
    if reading.has_header:
        raise InputError(f"{path}: name the columns to read, as in --columns=SOURCE,TARGET")
    _check_is_data(table, reading, "--columns=SOURCE,TARGET with its names,")
    form, head = reading.input_format, [row.cells for row in table.head]
    width = 3 if table.delimiter == "\t" else min(table.width, 3)
    if form == "paranmt":
        return 0, {"target": 0, "source": 1, "score": 2}, width
    if form == "auto" and any(len(row) > 2 and _COSINE.fullmatch(row[2]) for row in head):
        raise InputError(
            f"{path} has a third column of scores. If it is ParaNMT, whose source comes second, "
            "give --input_format=paranmt; otherwise give --columns=1,2"
        )
    if table.width > 2 < len(head) and not any(" " in row[0] for row in head):
        raise InputError(
            f"{path} has no header, and its first column may hold ids; give the numbers of the "
            "source's and the target's, as in --columns=2,3"
        )
    if {tuple(row[2:]) for row in head} == {("0",), ("1",)}:
        raise InputError(
            f"{path} has a third column of 0 and 1; give --columns=1,2,,3 if those are labels, "
            "or --columns=1,2,3 if they are groups"
        )
    return 0, {"source": 0, "target": 1, "group": 2}, width


def _without_point(cell: str) -> str:
    """Turns `1.0` into `1`. Pandas writes whole numbers so in a column that has an empty cell."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _read_row(number: int, cells: list[str], columns: Columns, width: int) -> Pair | BadLine:
    if len(cells) < 2 or any(cells[width:]):
        return BadLine(number, "the wrong number of columns")
    fields = {name: cells[place] if place < len(cells) else "" for name, place in columns.items()}
    try:
        score = float(fields.pop("score", "").replace(",", ".") or "nan")
    except ValueError:
        return BadLine(number, "the score is not a number")
    opinions = fields.keys() & {"label", "correction", "grade"}
    extra: dict[str, Any] = {name: _without_point(fields.pop(name)) for name in opinions}
    pair = _pair(number, **fields)
    return dataclasses.replace(pair, score=score, **extra) if isinstance(pair, Pair) else pair


def read_rows(path: str | Path, reading: Reading = AUTO) -> Iterator[Pair | BadLine]:
    """Streams a file in one of four forms. A table's header, if it has one, names the columns.

    - `tsv`: source, target and an optional group, between tabs, commas or semicolons.
    - `paranmt`: reference, machine translation and a score. The translation is the source.
    - `alternating`: a source line, then its target line.
    - `groups`: a source line, a line for each of its targets, and an empty line.
    """
    extension, form = files.extension(path), reading.input_format
    file = TextFile(path, reading.encoding)
    if form == "groups" or (form == "auto" and extension == ".groups"):
        yield from _read_groups(file.lines())
        return
    if extension in (".json", ".jsonl"):
        raise InputError(f"{path} is JSON; save its pairs as a table of source and target")
    table = tables.Table(file)
    if not table.head:
        raise InputError(f"{path} is empty")
    has_header = bool(reading.columns or table.header(_is_usual_header))
    is_named = extension in (".csv", ".tsv") or form != "auto"
    is_table = has_header or (table.width > 1 and (is_named or table.delimiter == "\t"))
    is_even = len(table.head) > 1 and all(len(row.values) == table.width for row in table.head)
    if not (is_table or is_named) and is_even and table.delimiter in ";|":
        raise InputError(
            f"every line of {path} has {table.delimiter!r}; give --columns=1,{table.width} if that "
            "parts a source from its target, or --input_format=alternating"
        )
    if form == "alternating" or not (is_table or is_named):
        yield from _read_alternating(table.lines(), path)
        return
    if not is_table:
        raise InputError(f"{path} has one column; each source needs its reference beside it")
    after, columns, width = _layout(table, path, reading)
    header = next((row.cells for row in table.head if row.line == after), None)
    for row in table.rows(after):
        if (cells := row.cells) != header:  # Files that were joined repeat their header.
            yield _read_row(row.line, cells, columns, width)


def read_pairs(path: str | Path, reading: Reading = AUTO) -> Iterator[Pair | BadLine]:
    """Yields the bad lines and the paraphrases among the rows of `read_rows`.

    In a table with labels, those are the rows with the given `label`, and the others' corrections.
    """
    for row in read_rows(path, reading):
        if isinstance(row, BadLine) or row.label is None:
            yield row
        elif reading.label is None:
            raise InputError(
                f"{path} has a column of labels, so not every row may be a paraphrase; "
                "give the label of those that are, as in --label=1"
            )
        elif row.label.casefold() == _without_point(reading.label).casefold():
            yield row
        elif row.correction:
            yield dataclasses.replace(row, target=row.correction)


def read_test_set(path: str | Path, reading: Reading = AUTO) -> list[Pair]:
    """Returns a test set's pairs. A bad line is an error, as skipping it would skew the score."""
    found = []
    for row in read_pairs(path, reading):
        if isinstance(row, BadLine):
            raise InputError(f"{path}, line {row.line}: {row.reason}")
        found.append(row)
    if not found:
        raise InputError(f"{path} has no pairs")
    return found
