"""The texts to paraphrase: where they come from, and which reader a file needs."""

import dataclasses
import itertools
import os
import re
from collections.abc import Iterator
from typing import Any

from paracore.errors import InputError
from paracore.io import items, parsed_texts, result_files, text_tables
from paracore.io.items import Item
from paracore.io.lines import Line, TextFile, read_lines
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


def json_lines(lines: Iterator[Line], path: str) -> Iterator[Line]:
    """Yields the lines that are not blank, unless they are the parts of one JSON document."""
    for count, (number, line) in enumerate(line for line in lines if line[1].strip()):
        if not count and (line.strip() == "{" or line.lstrip().startswith("[")):
            raise InputError(f"{path} is one JSON document; write one object on each line")
        yield number, line


def _authors_format(first: str) -> str:
    """Detects the SOW-REAP authors' formats by the first line, since their files end in .txt."""
    ranks = sorted(map(int, first.split())) if parsed_texts.RANKS.fullmatch(first[:2000]) else []
    if len(ranks) > 2 and ranks == list(range(1, len(ranks) + 1)):
        return "orders"
    return "corenlp" if parsed_texts.CORENLP_HEADING.match(first) else "text"


@dataclasses.dataclass(frozen=True)
class Source:
    """The input of a job, which is either one `text` or the file at `path`."""

    text: str | None
    path: str | None
    form: str = "auto"
    column: str | None = None
    shard: str = "0/1"
    encoding: str | None = None
    has_header: bool | None = None  # None if the user has not said whether a table has one.

    def __post_init__(self) -> None:
        if (self.text is None) == (self.path is None):
            raise InputError("give either --text or --input")

    @property
    def is_file(self) -> bool:
        return self.path not in (None, "-") and os.path.isfile(self.path or "")

    @property
    def format(self) -> str:
        """Resolves `auto` by the extension. Plain text is a table if a `column` is named."""
        if self.form != "auto":
            return self.form
        path = self.path or ""
        form = _EXTENSIONS.get(files.extension(path)) or result_files.format_of(path)
        return "csv" if self.column and form == "text" else form

    def settings(self) -> dict[str, Any]:
        """Identifies the file and the way it is read."""
        read = {"input": files.digest(self.path or ""), "input_format": self.form}
        names = ("column", "shard", "encoding", "has_header")
        return read | {name: getattr(self, name) for name in names}

    def items(self) -> Iterator[Item]:
        """Yields the shard's inputs, numbered from 1 where they have no id."""
        match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", self.shard)
        if not match or int(match[1]) >= int(match[2]):
            raise InputError(f"--shard takes i/n, with i from 0 to n - 1, not {self.shard!r}")
        if self.path is None:
            return iter([Item.of(0, Request(self.text or "", id=1))])
        found = map(items.numbered, self._read(self.path), itertools.count(1))
        return itertools.islice(found, int(match[1]), None, int(match[2]))

    def _read(self, path: str) -> Iterator[Item]:
        if self.format in ("csv", "tsv"):
            file = TextFile(path, self.encoding)
            return text_tables.read_table(file, self.column, self.has_header)
        lines = itertools.dropwhile(lambda x: not x[1].strip(), read_lines(path, self.encoding))
        first = list(itertools.islice(lines, 1))
        every, form = itertools.chain(first, lines), self.format
        if self.form == "auto" and form == "text" and first:
            form = _authors_format(first[0][1])
        if form == "jsonl":
            return (items.from_json(*line, self.column) for line in json_lines(every, path))
        if self.column:
            raise InputError(f"--column needs a table or JSON Lines, but {path} is read as {form}")
        if form in _PARSED:
            return _PARSED[form](every, path)
        filled = ((number, line) for number, line in every if line.strip())
        return (Item(n, Request(line), {"text": line}, {"line": n}) for n, line in filled)
