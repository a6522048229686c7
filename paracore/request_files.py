"""Requests from files, and results as text or JSON Lines."""

import collections
import dataclasses
import json
import os
from collections.abc import Iterator

from paracore.errors import InputError
from paracore.requests import Request, Result
from paracore.text import files

INPUT_FORMATS = ("auto", "text", "jsonl")
_JSON_EXTENSIONS = (".jsonl", ".ndjson", ".json")


def _from_json(line: str, defaults: Request) -> Request | Result:
    try:
        fields = json.loads(line, parse_constant=lambda _: None)  # NaN is how pandas says null.
    except (ValueError, RecursionError) as error:
        return Result(id=defaults.id, source=line, error=f"line {defaults.id} is not JSON: {error}")
    if not isinstance(fields, dict) or "text" not in fields:
        return Result(
            id=defaults.id, source=line, error=f'line {defaults.id} is not an object with a "text"'
        )
    if fields.get("id") is None:
        fields["id"] = defaults.id
    known = [field.name for field in dataclasses.fields(Request)]
    if unknown := sorted(fields.keys() - set(known)):
        message = f"line {defaults.id} has the key {unknown[0]!r}, not one of {', '.join(known)}"
        return Result(id=fields["id"], source=str(fields["text"]), error=message)
    return dataclasses.replace(defaults, **fields)


def read_requests(path: str, form: str) -> Iterator[Request | Result]:
    """One item for each line, with the line's number as its default id. A bad line gives its error.

    Blank lines count in plain text, so that outputs line up with it, but not in JSON Lines.
    """
    extension = files.extension(path)
    if form == "auto" and extension in (".csv", ".tsv"):
        raise InputError(
            f"{path} is a table; give a text a line, or JSON Lines, or pass --input_format=text"
        )
    is_json = form == "jsonl" or (form == "auto" and extension in _JSON_EXTENSIONS)
    if os.path.isfile(path):  # Find a wrong encoding now, not after hours of work.
        collections.deque(files.read_lines(path), maxlen=0)
    for number, line in files.read_lines(path):
        request = Request(line, id=number)
        if not is_json:
            yield request
        elif line.strip():
            yield _from_json(line, request)


def as_json(result: Result) -> str:
    line = json.dumps(dataclasses.asdict(result), ensure_ascii=False)
    return line.encode("utf-8", "backslashreplace").decode() + "\n"


def as_text(result: Result, explain: bool) -> str:
    """A paraphrase a line. With `explain`, its order, rules and controls follow, indented."""
    lines = []
    for paraphrase in result.paraphrases:
        lines.append(paraphrase.text)
        if explain:
            if paraphrase.order:
                lines.append(f"  order: {' '.join(map(str, paraphrase.order))}")
            lines += [f"  rule: {rule}" for rule in paraphrase.rules]
            verdicts = paraphrase.constraints.items()
            lines += [f"  {name}: {'met' if met else 'not met'}" for name, met in verdicts]
    return "".join(line + "\n" for line in lines)


def read_outputs(path: str) -> list[list[str]]:
    """A system's outputs for each input: our JSON Lines, or else one sentence a line."""
    if files.extension(path) not in _JSON_EXTENSIONS:
        return [[line] for _, line in files.read_lines(path)]
    outputs = []
    for number, line in files.read_lines(path):
        try:
            if line.strip():
                outputs.append([str(p["text"]) for p in json.loads(line)["paraphrases"]])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path}, line {number}: not a record that paraphrase wrote"
            ) from error
    return outputs
