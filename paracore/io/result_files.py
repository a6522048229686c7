"""Formats results as text, JSON Lines or table rows, and reads any system's outputs."""

import collections
import dataclasses
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from paracore.errors import InputError
from paracore.io.dialects import Dialect
from paracore.io.items import Item
from paracore.io.lines import read_lines
from paracore.runtime import files
from paracore.types import Paraphrase, Result

JSON_EXTENSIONS = (".jsonl", ".ndjson", ".json")
_ADDED_COLUMNS = ("paraphrase", "rank", "note")


def format_of(path: str) -> str:
    """Returns the format that a file's extension stands for."""
    extension = files.extension(path)
    is_table = extension in (".csv", ".tsv")
    return "jsonl" if extension in JSON_EXTENSIONS else extension[1:] if is_table else "text"


def _free_name(name: str, taken: Sequence[str]) -> str:
    return _free_name(f"input_{name}", taken) if name in taken else name


def as_record(result: Result, carried: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Returns the result and the `carried` fields, prefixing `input_` to a name that is taken."""
    record = dataclasses.asdict(result)
    for name, value in (carried or {}).items():
        record[_free_name(name, list(record))] = value
    return record


def as_json(result: Result, carried: Mapping[str, Any] | None = None) -> str:
    line = json.dumps(as_record(result, carried), ensure_ascii=False)
    return line.encode("utf-8", "backslashreplace").decode() + "\n"


def as_text(result: Result, explain: bool) -> str:
    """Puts each paraphrase on a line. `explain` adds its quality, order, rules and controls."""
    lines = []
    for paraphrase in result.paraphrases:
        lines.append(paraphrase.text)
        if explain:
            lines.append(f"  quality: {paraphrase.quality:.2f}")
            if paraphrase.order:
                lines.append(f"  order: {' '.join(map(str, paraphrase.order))}")
            lines += [f"  rule: {rule}" for rule in paraphrase.rules]
            verdicts = paraphrase.constraints.items()
            lines += [f"  {name}: {'met' if met else 'not met'}" for name, met in verdicts]
    return "".join(line + "\n" for line in lines)


def _is_as_read(item: Item, dialect: Dialect) -> bool:
    return item.header is not None and item.header.dialect.delimiter == dialect.delimiter


def as_header(item: Item, columns: Sequence[str], dialect: Dialect) -> str:
    """Returns the header of a table whose first row is `item`."""
    names = list(_ADDED_COLUMNS)
    for name in columns:
        names.append(_free_name(name, names))
    del names[: len(_ADDED_COLUMNS)]
    cells = list(map(dialect.cell if item.header else dialect.own_cell, names))
    if item.header and item.header.written and _is_as_read(item, dialect):
        olds = zip(item.header.written, columns, names, cells, strict=True)
        cells = [written if old == new else cell for written, old, new, cell in olds]
    return dialect.opening + dialect.row([*cells, *_ADDED_COLUMNS])


def _cells(item: Item, columns: Sequence[str], dialect: Dialect) -> Sequence[str]:
    """A table's cells come back as they were. Any other value is kept from becoming a formula."""
    if item.header:
        return (
            item.written if _is_as_read(item, dialect) else [*map(dialect.cell, item.row.values())]
        )
    texts = (
        "" if v is None else v if isinstance(v, str) else json.dumps(v, ensure_ascii=False)
        for v in map(item.row.get, columns)
    )
    return list(map(dialect.own_cell, texts))


def as_rows(result: Result, item: Item, columns: Sequence[str], dialect: Dialect) -> str:
    """Repeats the input's row for each paraphrase, or gives it once if there is none."""
    texts = [p.text for p in result.paraphrases if dialect.can_encode(p.text)]
    notes = list(result.notes)
    if lost := len(result.paraphrases) - len(texts):
        notes.append(f"left out {lost} that {dialect.encoding} cannot hold")
    found = [(text, str(rank)) for rank, text in enumerate(texts, 1)] or [("", "")]
    cells, note = _cells(item, columns, dialect), result.error or "; ".join(notes)
    return "".join(dialect.row([*cells, *map(dialect.own_cell, (*own, note))]) for own in found)


def read_results(path: str | Path, encoding: str | None = None) -> Iterator[Result]:
    """Reads what `as_json` wrote. A record needs no more than its paraphrases' texts."""
    blank = Paraphrase(text="", score=0, similarity=0, quality=0, order=[], rules=[])
    for number, line in (line for line in read_lines(path, encoding) if line[1].strip()):
        try:
            record = json.loads(line)
            found = [dataclasses.replace(blank, **p) for p in record["paraphrases"]]
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(
                f"{path}, line {number}: not a record that paraphrase wrote"
            ) from error
        fields = {name: record.get(name) for name in ("id", "source", "error")}
        yield Result(paraphrases=found, notes=record.get("notes") or [], **fields)


def _in_input_order(results: list[Result], path: str) -> list[Result]:
    """Sorts records that `paraphrase` numbered, since joined shards hold them out of order."""
    ids = [result.id for result in results]
    if not all(type(own) is int for own in ids):
        return results
    if twice := [own for own, count in collections.Counter(ids).items() if count > 1]:
        raise InputError(f"{path} has more than one record with the id {twice[0]}")
    is_numbered = sorted(ids) == list(range(1, len(ids) + 1))
    return sorted(results, key=lambda result: result.id) if is_numbered else results


def read_outputs(path: str, count: int, encoding: str | None = None) -> list[list[str]]:
    """Reads a system's outputs for `count` inputs: our JSON Lines or text, or one on each line.

    A blank line is an input with no output, unless there are enough lines without it.
    """
    lines = [line.strip() for _, line in read_lines(path, encoding)]
    if format_of(path) == "jsonl" or '"paraphrases":' in "".join(lines[:1]):
        results = _in_input_order(list(read_results(path, encoding)), path)
        texts = [[str(p.text) for p in result.paraphrases] for result in results]
    elif lines and re.search("[,;|\t]".join(_ADDED_COLUMNS) + "$", lines[0]):
        raise InputError(f"{path} is a table; to score paraphrases, write them as JSON Lines")
    elif lines.count("") == count < len(lines) and not lines[-1]:  # A blank line ends each list.
        texts = [[]]
        for line in lines[:-1]:
            texts[-1].append(line)
            texts += [] if line else [[]]
    else:
        filled = list(filter(None, lines))
        ending = lines if any(lines[count:]) else lines[:count]
        texts = [[line] for line in (filled if len(filled) == count else ending)]
    if len(texts) != count:
        raise InputError(f"{path} has {len(texts)} outputs, but there are {count} pairs")
    return [list(filter(str.strip, own)) for own in texts]
