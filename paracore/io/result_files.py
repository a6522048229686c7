"""Formats results as text, JSON Lines or table rows, and reads any system's outputs."""

import dataclasses
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from paracore.errors import InputError
from paracore.io import tables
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


def as_header(columns: Sequence[str], delimiter: str) -> str:
    names = list(_ADDED_COLUMNS)
    for name in columns:
        names.append(_free_name(name, names))
    return tables.as_row([*names[len(_ADDED_COLUMNS) :], *_ADDED_COLUMNS], delimiter)


def as_rows(result: Result, values: Sequence[Any], delimiter: str) -> str:
    """Repeats the input's row for each paraphrase, or gives it once if there is none."""
    cells = [
        "" if v is None else v if isinstance(v, str) else json.dumps(v, ensure_ascii=False)
        for v in values
    ]
    note = result.error or "; ".join(result.notes)
    found = [(p.text, str(rank)) for rank, p in enumerate(result.paraphrases, 1)] or [("", "")]
    return "".join(tables.as_row([*cells, text, rank, note], delimiter) for text, rank in found)


def read_results(path: str | Path) -> list[Result]:
    """Reads what `as_json` wrote. A record needs no more than its paraphrases' texts."""
    results, blank = [], Paraphrase(text="", score=0, similarity=0, quality=0, order=[], rules=[])
    for number, line in (line for line in read_lines(path) if line[1].strip()):
        try:
            record = json.loads(line)
            found = [dataclasses.replace(blank, **p) for p in record["paraphrases"]]
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(
                f"{path}, line {number}: not a record that paraphrase wrote"
            ) from error
        results.append(Result(id=record.get("id"), source=record.get("source"), paraphrases=found))
    return results


def read_outputs(path: str, count: int, encoding: str | None = None) -> list[list[str]]:
    """Reads a system's outputs for `count` inputs: our JSON Lines or text, or one on each line.

    A blank line is an input with no output, unless there are enough lines without it.
    """
    lines = [line.strip() for _, line in read_lines(path, encoding)]
    if format_of(path) == "jsonl" or '"paraphrases":' in "".join(lines[:1]):
        texts = [[str(p.text) for p in result.paraphrases] for result in read_results(path)]
    elif lines and re.search("[,\t]".join(_ADDED_COLUMNS) + "$", lines[0]):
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
