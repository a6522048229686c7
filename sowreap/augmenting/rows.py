"""Augments rows that are already in memory, for the Python API."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from paracore.errors import InputError
from paracore.io.items import Serve
from paracore.pipeline.requests import parse_controls
from sowreap.augmenting.columns import Columns
from sowreap.augmenting.examples import Addition, Additions, Example
from sowreap.augmenting.labels import Embed
from sowreap.augmenting.origins import Row
from sowreap.augmenting.selection import Selection


class _Rows:
    def __init__(self, rows: list[Row], column: str | None, label: str | None):
        self._rows = rows
        self._columns = Columns.of(lambda: rows, column, label, "the data", dashes="")

    def examples(self) -> Iterator[Example]:
        for number, row in enumerate(self._rows, 1):
            yield self._columns.example(row, f"row {number}")

    def can_hold(self, example: Example, addition: Addition) -> bool:
        return True

    def augmented(self, additions: Additions) -> list[dict[str, Any]]:
        originals, added = [], []
        for number, (row, own) in enumerate(zip(self._rows, additions, strict=True), 1):
            originals.append({**row, **self._columns.origins.missing(row, number)})
            added += [{**row, **self._columns.changes(row, number, one)} for one in own]
        return originals + added


def _listed(rows: Iterable[Row]) -> list[Row]:
    wanted = "give a list of rows, each a mapping such as {'text': ...}"
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InputError(f"{wanted}, not a {type(rows).__name__}")
    listed = list(rows)
    for number, row in enumerate(listed, 1):
        if not isinstance(row, Mapping):
            raise InputError(
                f"row {number} is a {type(row).__name__}; {wanted}, which a DataFrame's "
                "to_dict('records') returns"
            )
    return listed


def augment_rows(
    rows: Iterable[Row],
    serve: Serve,
    embed: Embed,
    *,
    column: str | None = "text",
    label: str | None = None,
    num: int = 4,
    strength: str | None = None,
    min_quality: float | None = None,
) -> list[dict[str, Any]]:
    """Returns a copy of every row and then the new rows, of which each original has up to `num`."""
    given = {"strength": strength, "min_quality": min_quality}
    controls = {name: value for name, value in given.items() if value is not None}
    parse_controls(controls)  # A bad value gets one message, not one for each row.
    if not (listed := _listed(rows)):
        return []
    dataset = _Rows(listed, column, label)
    selection = Selection(dataset, embed, num)
    results = serve(list(selection.requests(controls)))
    augmented = dataset.augmented(selection.additions(iter(results)))
    selection.report()
    return augmented
