"""Paraphrases a file of any size: streams it, writes as it goes, and resumes."""

import dataclasses
import itertools
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import tqdm

from paracore.errors import InputError
from paracore.io import items, result_files, resumable, texts
from paracore.io.items import Item
from paracore.io.tally import Tally
from paracore.pipeline import values
from paracore.pipeline.requests import with_shared
from paracore.runtime import files
from paracore.runtime.batching import chunks
from paracore.types import Request, Result

log = logging.getLogger("sowreap")

OUTPUT_FORMATS = ("auto", "text", "jsonl", "csv", "tsv")
_DELIMITERS = {"csv": ",", "tsv": "\t"}


@dataclasses.dataclass(frozen=True)
class Source:
    """The input of a job, which is either one `text` or the file at `path`."""

    text: str | None
    path: str | None
    form: str = "auto"
    column: str | None = None
    shard: str = "0/1"
    encoding: str | None = None

    def __post_init__(self) -> None:
        if (self.text is None) == (self.path is None):
            raise InputError("give either --text or --input")

    @property
    def is_file(self) -> bool:
        return self.path not in (None, "-") and os.path.isfile(self.path or "")

    def is_read_from(self, other: str) -> bool:
        """Tells whether the file `other` is the input, even through a link or standard input."""
        if not (os.path.isfile(other) and (self.is_file or self.path == "-")):
            return False
        ours = os.stat(sys.stdin.fileno() if self.path == "-" else self.path or "")
        return os.path.samestat(ours, os.stat(other))

    def items(self) -> Iterator[Item]:
        match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", self.shard)
        if not match or int(match[1]) >= int(match[2]):
            raise InputError(f"--shard takes i/n, with i from 0 to n - 1, not {self.shard!r}")
        if self.path is None:
            return iter([Item.of(0, Request(self.text or "", id=1))])
        found = texts.read_items(self.path, self.form, self.column, self.encoding)
        return itertools.islice(found, int(match[1]), None, int(match[2]))


@dataclasses.dataclass(frozen=True)
class _Layout:
    form: str
    explain: bool
    columns: list[str]  # A table's columns. The first item sets them if the input is a stream.

    def render(self, item: Item, result: Result, is_first: bool) -> str:
        if self.form == "jsonl":
            return result_files.as_json(result, item.carried)
        if self.form == "text":
            for note in result.notes:
                log.warning("note: %s%s", _place(item), note)
            return result_files.as_text(result, self.explain) + ("\n" if item.line else "")
        if not self.columns:
            self.columns.extend(item.row)
        if new := item.row.keys() - set(self.columns):
            raise InputError(
                f"{_place(item)}the first record had no {min(new)!r}; write JSON Lines"
            )
        delimiter, values = _DELIMITERS[self.form], [item.row.get(name) for name in self.columns]
        header = result_files.as_header(self.columns, delimiter) if is_first else ""
        return header + result_files.as_rows(result, values, delimiter)


def _place(item: Item) -> str:
    return f"line {item.line}: " if item.line else ""


def _survey(source: Source) -> tuple[int | None, list[str]]:
    """Returns a file's item count and columns. Reading it all now shows any fault early."""
    if not source.is_file:
        return None, []
    count, columns = 0, dict[str, None]()
    for item in source.items():
        count += 1
        columns |= dict.fromkeys(item.row)
    return count, list(columns)


def _output_format(form: str, source: Source, output: str | None) -> str:
    """Resolves `auto` by the output's extension. Failing that, a table keeps its format."""
    if form != "auto":
        return form
    if source.path and files.extension(output or "") == ".json":
        raise InputError(f"{output} would hold JSON Lines, not one JSON document; name it .jsonl")
    read_as = texts.format_of(source.path or "", source.form, source.column)
    named = result_files.format_of(output or "")
    if named != "text" or files.extension(output or "") == ".txt":
        return named
    has_columns = read_as in _DELIMITERS or (read_as == "jsonl" and source.column)
    return read_as if has_columns else "text"


def _check_output(source: Source, output: str) -> None:
    for path in (output, *resumable.companions(output)):
        if source.is_read_from(str(path)):
            raise InputError(f"--output would overwrite the input, {path}")
    if source.shard != "0/1" and os.path.isfile(output):
        raise InputError(f"{output} exists; give each shard its own --output, or delete that file")


def _job(source: Source, layout: _Layout) -> dict[str, Any]:
    read = {"input": files.digest(source.path or ""), "input_format": source.form}
    read |= {name: getattr(source, name) for name in ("column", "shard", "encoding")}
    return {**read, "format": layout.form, "explain": layout.explain, "columns": layout.columns}


def run(
    source: Source,
    shared: Mapping[str, Any],
    serve: items.Serve,
    output: str | None,
    form: str,
    explain: bool,
    settings: Callable[[], resumable.Settings],
) -> None:
    """Runs a job. `shared` controls apply to every text; `settings` returns all other settings."""
    if output:
        _check_output(source, output)
    total, columns = _survey(source)
    layout, many = (
        _Layout(_output_format(form, source, output), explain, columns),
        bool(source.path),
    )
    job = {**_job(source, layout), **shared, **settings()} if source.is_file and output else None
    unseen = set(values.listed(shared.get("protect")))

    def serve_shared(asked: Sequence[Request]) -> list[Result]:
        unseen.difference_update({s for s in unseen for request in asked if s in str(request.text)})
        return serve([with_shared(request, shared, many) for request in asked])

    is_typed = source.path == "-" and sys.stdin.isatty()
    with resumable.opened(output, job) as sink:
        tally = Tally(sink.done, sink.failed)
        waiting = itertools.islice(source.items(), sink.done, None)
        if sink.done:  # The inputs that are already done may have had the protected spans.
            unseen.clear()
        hidden = not (output and many and sys.stderr.isatty())
        with tqdm.tqdm(total=total, initial=sink.done, unit="input", disable=hidden) as bar:
            for chunk in chunks(waiting, 1 if is_typed else None):
                results, written = items.served(chunk, serve_shared), list[str]()
                for item, result in zip(chunk, results, strict=True):
                    tally.add(_place(item) + result.error if result.error else None)
                    written.append(layout.render(item, result, not (sink.done or written)))
                sink.add("".join(written), len(chunk), sum(bool(r.error) for r in results))
                bar.update(len(chunk))
        if sink.done or source.shard == "0/1":  # There may be more shards than inputs.
            tally.finish()
    for span in sorted(unseen):
        log.warning("warning: no input has the protected span %r", span)
