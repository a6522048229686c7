"""Paraphrases a file of any size: streams it, writes as it goes, and resumes."""

import dataclasses
import itertools
import logging
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from paracore.errors import InputError
from paracore.io import items, progress, result_files, resumable
from paracore.io.dialects import Dialect
from paracore.io.items import Item
from paracore.io.tally import Tally
from paracore.io.texts import Source
from paracore.pipeline import values
from paracore.pipeline.requests import with_shared
from paracore.runtime import files
from paracore.runtime.batching import chunks
from paracore.types import Request, Result

log = logging.getLogger("sowreap")

OUTPUT_FORMATS = ("auto", "text", "jsonl", "csv", "tsv")
_DELIMITERS = {"csv": ",", "tsv": "\t"}


@dataclasses.dataclass
class _Layout:
    form: str
    explain: bool
    columns: list[str]  # A table's columns. The first item sets them if the input is a stream.
    keeps_delimiter: bool  # Whether a table keeps its delimiter, even if `form` implies another.
    keeps_dialect: bool = True

    def _dialect(self, item: Item) -> Dialect:
        delimiter = _DELIMITERS.get(self.form, "")
        if not (delimiter and item.header and self.keeps_dialect):
            return Dialect(delimiter)
        own = item.header.dialect
        if self.keeps_delimiter or (own.delimiter == "\t") == (delimiter == "\t"):
            return own
        return dataclasses.replace(own, delimiter=delimiter, is_declared=False)

    def _text(self, item: Item, result: Result, is_first: bool) -> str:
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
        dialect = self._dialect(item)
        header = result_files.as_header(item, self.columns, dialect) if is_first else ""
        return header + result_files.as_rows(result, item, self.columns, dialect)

    def render(self, item: Item, result: Result, is_first: bool) -> bytes:
        return self._dialect(item).encode(self._text(item, result, is_first), is_first)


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


def _output_format(form: str, source: Source, output: str) -> tuple[str, bool]:
    """Returns the output's format, and whether a table keeps whatever delimiter it has.

    `auto` goes by the output's extension. Failing that, a table or its like keeps its format.
    """
    if form != "auto":
        return form, False
    extension, named = files.extension(output), result_files.format_of(output)
    if source.path and extension == ".json":
        raise InputError(f"{output} would hold JSON Lines, not one JSON document; name it .jsonl")
    if named != "text" or extension == ".txt":
        return named, extension == files.extension(source.path or "")
    has_columns = source.format in _DELIMITERS or (source.format == "jsonl" and source.column)
    return source.format if has_columns else "text", True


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
        resumable.check_output(output, source.path)
        if source.shard != "0/1" and os.path.isfile(output):
            raise InputError(f"{output} exists; give each shard its own --output, or delete it")
    form, keeps_delimiter = _output_format(form, source, output or "")
    total, columns = _survey(source)
    layout, many, job = _Layout(form, explain, columns, keeps_delimiter), bool(source.path), None
    if source.is_file and output:
        written = {"format": form, "explain": explain, "columns": columns}
        job = {**source.settings(), **written, **shared, **settings()}
    unseen = set(values.listed(shared.get("protect")))

    def serve_shared(asked: Sequence[Request]) -> list[Result]:
        unseen.difference_update({s for s in unseen for request in asked if s in str(request.text)})
        return serve([with_shared(request, shared, many) for request in asked])

    is_typed = source.path == "-" and sys.stdin.isatty()
    with resumable.opened(output, job) as sink:
        # Version 1 wrote every table with plain commas or tabs, in UTF-8.
        layout.keeps_dialect = sink.first_version > 1 and bool(output or not sys.stdout.isatty())
        tally = Tally(sink.done, sink.failed)
        waiting = itertools.islice(source.items(), sink.done, None)
        if sink.done:  # The inputs that are already done may have had the protected spans.
            unseen.clear()
        with progress.shown(total, sink.done, "input", bool(output and many)) as advance:
            for chunk in chunks(waiting, 1 if is_typed else None):
                results, parts = items.served(chunk, serve_shared), list[bytes]()
                for item, result in zip(chunk, results, strict=True):
                    tally.add(_place(item) + result.error if result.error else None)
                    parts.append(layout.render(item, result, not (sink.done or parts)))
                sink.add(b"".join(parts), len(chunk), sum(bool(r.error) for r in results))
                advance(len(chunk))
        if sink.done or source.shard == "0/1":  # There may be more shards than inputs.
            tally.finish()
    for span in sorted(unseen):
        log.warning("warning: no input has the protected span %r", span)
