"""The two fields in which each row names the original that it comes from, and its quality."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from paracore.io.tables import key_of

Row = Mapping[str, Any]
Rows = Callable[[], Iterable[Row]]  # Each call starts again from the first row.


def is_blank(value: Any) -> bool:
    """Tells whether a field is empty. Pandas puts NaN in such a field."""
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or not str(value).strip()


def _number(value: Any) -> float:
    """Reads a number that a spreadsheet may have saved again, and gives NaN for anything else."""
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        return math.nan


def _highest_origin(rows: Iterable[Row], origin: str, quality: str) -> int:
    """Returns the highest origin if the two fields are as a run leaves them, and otherwise 0.

    The rows may since have been shuffled or split, and rows may have been added with neither field.
    """
    originals: set[float] = set()
    highest = 0
    for row in rows:
        is_original, number = is_blank(row.get(quality)), _number(row.get(origin))
        if is_original and is_blank(row.get(origin)):
            continue
        if not (number.is_integer() and number >= 1):
            return 0
        if is_original:
            if number in originals:
                return 0
            originals.add(number)
        elif not 0 <= _number(row.get(quality)) <= 1:
            return 0
        highest = max(highest, int(number))
    return highest if originals else 0


@dataclasses.dataclass(frozen=True)
class Origins:
    """The names of the two fields, and the highest origin that an earlier run left in them."""

    origin: str
    quality: str
    highest: int = 0

    @classmethod
    def of(cls, names: Iterable[str], rows: Rows) -> "Origins":
        """Finds an earlier run's fields among `names`, or else chooses names that are free."""
        present = set(names)
        taken = {key_of(str(name)) for name in present}
        for count in itertools.count(1):
            suffix = f"_{count}" if count > 1 else ""
            origin, quality = f"origin{suffix}", f"quality{suffix}"
            if not taken & {key_of(origin), key_of(quality)}:
                break
            if {origin, quality} <= present and (top := _highest_origin(rows(), origin, quality)):
                return cls(origin, quality, top)
        return cls(origin, quality)

    def is_original(self, row: Row) -> bool:
        return is_blank(row.get(self.quality))

    def missing(self, row: Row, number: int) -> dict[str, Any]:
        """Returns the fields that the input's row `number` lacks, which are both or neither."""
        if not is_blank(row.get(self.origin)):
            return {}
        return {self.origin: self.highest + number, self.quality: None}

    def of_new_row(self, row: Row, number: int, quality: float) -> dict[str, Any]:
        """Returns the two fields of a paraphrase of the input's row `number`."""
        origin = self.missing(row, number).get(self.origin) or int(_number(row[self.origin]))
        return {self.origin: origin, self.quality: quality}
