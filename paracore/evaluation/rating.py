"""Blinded, shuffled sheets for the papers' three-point rating by people, and their scores."""

import collections
import hashlib
import itertools
import random
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from paracore.errors import InputError
from paracore.io import tables
from paracore.io.dialects import Dialect
from paracore.io.lines import TextFile
from paracore.runtime import files

KEY_VERSION = 1
_SCALE = (
    "rating (2: a grammatical paraphrase; 1: the same meaning, ungrammatical; 0: no paraphrase)"
)


class Sample(NamedTuple):
    system: str
    source: str
    output: str


def write_sheet(folder: Path, samples: Sequence[Sample], seed: int) -> str:
    """Writes a sheet for raters and a key to keep from them; returns a line that names both.

    The names depend on the content, so a sheet that has been filled in is never written over.
    """
    shuffled = random.Random(seed).sample(list(samples), len(samples))
    name = hashlib.sha256(repr(shuffled).encode()).hexdigest()[:6]
    rows = {f"item-{name}-{number}": sample for number, sample in enumerate(shuffled, 1)}
    sheet, key = folder / f"sheet-{name}.csv", folder / f"key-{name}.json"
    systems = {item: sample.system for item, sample in rows.items()}
    files.write_json(key, {"format_version": KEY_VERSION, "systems": systems})
    if not sheet.exists():
        with files.replacing(sheet) as stream:
            # The byte-order mark tells a spreadsheet that this is UTF-8.
            dialect, header = Dialect(), ["item", "source", "paraphrase", _SCALE]
            table = [header, *([item, *s[1:], ""] for item, s in rows.items())]
            stream.write("\ufeff")  # Without the mark, Excel misreads UTF-8.
            stream.writelines(dialect.row(map(dialect.own_cell, cells)) for cells in table)
    return f"{sheet.name} has {len(rows)} outputs to rate; {key.name} says whose they are.\n"


def _ratings(path: str, systems: dict[str, str]) -> Iterator[tuple[str, int]]:
    table, seen = tables.Table(TextFile(path)), set()
    headings = ((r.line, [cell.lower().partition(" ")[0] for cell in r.cells]) for r in table.head)
    after, names = next((h for h in headings if {"item", "rating"} <= set(h[1])), (0, []))
    if not after:
        raise InputError(f"{path} has no header with the columns item and rating")
    for line, cells in ((row.line, row.cells) for row in table.rows(after)):
        row = dict(itertools.zip_longest(names, cells, fillvalue=""))
        if row["item"] not in systems or row["item"] in seen:
            fault = "comes twice" if row["item"] in seen else "is not in the key"
            raise InputError(f"{path}, line {line}: the item {row['item']!r} {fault}")
        seen.add(row["item"])
        rating = row["rating"].replace(",", ".").removesuffix(".0")
        if rating not in ("", "0", "1", "2"):
            raise InputError(f"{path}, line {line}: the rating {row['rating']!r} is not 0, 1 or 2")
        if rating:
            yield row["item"], int(rating)


def score_sheets(paths: Sequence[str], key: Path) -> dict[str, Any]:
    """Returns each system's share of each rating, given one filled-in sheet from each rater."""
    content = files.read_json(key)
    files.check_version(content, KEY_VERSION, key)
    if "systems" not in content:
        raise InputError(f"{key} is not the key of a rating sheet")
    systems, given = content["systems"], collections.defaultdict(list)
    for item, rating in (found for path in paths for found in _ratings(path, systems)):
        given[item].append(rating)
    if not given:
        raise InputError(f"{', '.join(paths)}: no row has a rating")
    report: dict[str, Any] = {}
    for system in sorted(set(systems.values())):
        items = [item for item, owner in systems.items() if owner == system]
        own = [rating for item in items for rating in given[item]]
        shares = {f"rated_{n}": 100 * own.count(n) / len(own) if own else None for n in (2, 1, 0)}
        report[system] = {
            "ratings": len(own),
            "unrated": len(items) * len(paths) - len(own),
            **shares,
        }
    agreed = [a == b for own in given.values() for a, b in itertools.combinations(own, 2)]
    return {"systems": report, "agreement": 100 * statistics.fmean(agreed) if agreed else None}
