"""Reads sentences in the CoNLL-U treebank format."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import conllu

from paracore.errors import InputError
from paracore.io.lines import Line
from paracore.syntax import dependencies, trees


@dataclasses.dataclass(frozen=True)
class GoldSentence:
    """A treebank's sentence. Its `repr` is part of the fingerprint of a parser's training data."""

    words: list[str]
    tags: list[str]
    chains: dict[trees.Span, tuple[str, ...]] | None = None
    heads: list[int] | None = None
    text: str = ""  # The sentence as it was written, if the file gives it.
    line: int = 0
    document: str = dataclasses.field(default="", repr=False)  # The latest `# newdoc id`.


def _parsed(block: Sequence[Line], path: str | Path) -> conllu.TokenList:
    for number, line in block:
        if not line.startswith("#") and line.count("\t") != 9:
            raise InputError(f"{path}, line {number}: expected ten columns between tabs")
    try:
        return conllu.parse_token_and_metadata("\n".join(line for _, line in block))
    except conllu.exceptions.ParseException as error:
        raise InputError(f"{path}, in the sentence at line {block[0][0]}: {error}") from error


def _spaced(rows: Sequence[conllu.Token]) -> str:
    """Returns the text that the words' `SpaceAfter` marks spell, or nothing if none has one."""
    joins = [(row["misc"] or {}).get("SpaceAfter") == "No" for row in rows]
    words = (row["form"] + ("" if joined else " ") for row, joined in zip(rows, joins, strict=True))
    return "".join(words).strip() if any(joins) else ""


def read_sentences(lines: Iterable[Line], path: str | Path) -> Iterator[GoldSentence]:
    document, groups = "", itertools.groupby(lines, lambda line: bool(line[1].strip()))
    for block in (list(group) for is_filled, group in groups if is_filled):
        found, line = _parsed(block, path), block[0][0]
        document = found.metadata.get("newdoc id", document)
        rows = [row for row in found if isinstance(row["id"], int)]  # Only these are words.
        heads = [row["head"] for row in rows if row["head"] is not None]
        if heads and not (len(heads) == len(rows) and dependencies.is_tree(heads)):
            raise InputError(f"{path}, line {line}: this sentence's heads are not a tree")
        if rows:
            words, tags = [row["form"] for row in rows], [row["xpos"] or "_" for row in rows]
            text = found.metadata.get("text") or _spaced(rows)
            yield GoldSentence(words, tags, None, heads or None, text, line, document)
