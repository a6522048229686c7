"""Readers of pair files."""

import dataclasses
import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path

from paracore.errors import InputError
from paracore.text import files

FORMATS = ("auto", "tsv", "paranmt", "alternating")
_HEADING = re.compile(
    r"(source|src|target|tgt|trg|reference|ref|paraphrase|input|output|original|sentence|text)"
    r"[ _]?(\d|[ab]|text|sentence)?",
    re.IGNORECASE,
)
_MISPLACED_HEADINGS = re.compile(r"(id|index|group|target|tgt|trg)\t(source|src)\b", re.IGNORECASE)
_COSINE = re.compile(r"-?(0?\.\d+|1\.0+\d?|\d\.\d+e-\d+)", re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


@dataclasses.dataclass(frozen=True)
class Pair:
    """Pairs of one `group` never straddle the training and dev sets."""

    line: int
    source: str
    target: str
    group: str
    score: float = math.nan


@dataclasses.dataclass(frozen=True)
class BadLine:
    line: int
    reason: str


def corpus_name(path: str | Path) -> str:
    return Path(re.sub(r"\.(gz|xz)$", "", str(path))).stem


def _filled_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in files.read_lines(path) if line.strip())


def _cells(line: str) -> list[str]:
    """Undoes a spreadsheet's quoting, which shows in doubled quotes or on every cell of a row."""
    cells = [cell.strip() for cell in line.split("\t")]
    quoted = [_QUOTED.fullmatch(cell) for cell in cells]
    return [
        match[1].replace('""', '"').strip() if match and ('""' in match[1] or all(quoted)) else cell
        for cell, match in zip(cells, quoted, strict=True)
    ]


def _guess_format(path: str | Path) -> str:
    rows = [_cells(line) for _, line in itertools.islice(_filled_lines(path), 50)]
    if not rows:
        raise InputError(f"{path} is empty")
    if sum(len(row) > 1 for row in rows) * 2 < len(rows):
        if files.extension(path) in (".tsv", ".csv", ".json", ".jsonl"):
            raise InputError(f"{path} is not tab-separated; save it as source, a tab, target")
        return "alternating"
    scored = sum(len(row) > 2 and bool(_COSINE.fullmatch(row[2])) for row in rows)
    return "paranmt" if scored * 2 > len(rows) else "tsv"


def _pair(line: int, source: str, target: str, group: str = "") -> Pair | BadLine:
    if not source or not target:
        return BadLine(line, "a side is empty")
    return Pair(line, source, target, group or target.lower())


def _read_alternating(path: str | Path) -> Iterator[Pair | BadLine]:
    lines, gap = _filled_lines(path), 0
    for (number, source), second in itertools.zip_longest(lines, lines):
        gap = gap or (second[0] - number if second else 1)
        if second is None or second[0] - number != gap:  # Or every later pair would be shifted.
            raise InputError(
                f"{path}, line {number}: this sentence has no partner on the next line"
            )
        yield _pair(number, source.strip(), second[1].strip())


def _read_row(number: int, cells: list[str], paranmt: bool) -> Pair | BadLine:
    if len(cells) < 2 or any(cells[3:]):
        return BadLine(number, "not two or three tab-separated columns")
    if not paranmt:
        return _pair(number, *cells[:3])
    try:
        score = float(cells[2]) if len(cells) > 2 else math.nan
    except ValueError:
        return BadLine(number, "the score is not a number")
    pair = _pair(number, source=cells[1], target=cells[0])
    return dataclasses.replace(pair, score=score) if isinstance(pair, Pair) else pair


def read_pairs(path: str | Path, form: str = "auto") -> Iterator[Pair | BadLine]:
    """Streams a file in one of three forms, skipping blank lines and a header.

    - `tsv`: source, target and an optional group.
    - `paranmt`: reference, machine translation and a score. The translation is the source.
    - `alternating`: a source line, then its target line.
    """
    form = _guess_format(path) if form == "auto" else form
    if form == "alternating":
        yield from _read_alternating(path)
        return
    started = False
    for number, line in _filled_lines(path):
        cells = _cells(line)
        if not started and _MISPLACED_HEADINGS.match("\t".join(cells)):
            raise InputError(f"{path}, line {number}: the columns must start with source, target")
        if started or not all(map(_HEADING.fullmatch, cells[:2])):
            row = _read_row(number, cells, form == "paranmt")
            started = started or isinstance(row, Pair)
            yield row


def read_test_set(path: str | Path, form: str = "auto") -> list[Pair]:
    """Every pair of a file that is to be scored, where skipping a bad line would skew the score."""
    found = []
    for row in read_pairs(path, form):
        if isinstance(row, BadLine):
            raise InputError(f"{path}, line {row.line}: {row.reason}")
        found.append(row)
    if not found:
        raise InputError(f"{path} has no pairs")
    return found
