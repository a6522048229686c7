"""Writes a table's cells and rows, in the form that its file had."""

import codecs
import dataclasses
import re
from collections.abc import Iterable

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+|%)?|[-+]")
_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")


@dataclasses.dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    encoding: str = "utf-8"
    newline: str = "\n"
    is_declared: bool = False  # Whether the file opens with Excel's line, such as `sep=;`.
    mark: str = ""  # A byte-order mark that the encoding does not write by itself.

    @property
    def opening(self) -> str:
        """Returns what stands above the header."""
        return f"sep={self.delimiter}{self.newline}" if self.is_declared else ""

    def cell(self, value: str) -> str:
        """Returns a value as the file holds it, in quotes if it needs them."""
        if value == value.strip() and not set(value) & set(f'{self.delimiter}"\r\n'):
            return value
        return quoted(value)

    def own_cell(self, value: object) -> str:
        """Returns a cell that comes from no table, and so must not turn into a formula in one."""
        text = str(value)
        return self.cell("'" + text if is_formula(text) else text)

    def row(self, cells: Iterable[str]) -> str:
        return self.delimiter.join(cells) + self.newline

    def can_encode(self, text: str) -> bool:
        return text.encode(self.encoding, "ignore").decode(self.encoding) == text

    def encode(self, text: str, is_start: bool) -> bytes:
        """Encodes a part of a file. Only the start has the encoding's byte-order mark, if any."""
        encoder = codecs.getincrementalencoder(self.encoding)("backslashreplace")
        mark = encoder.encode(self.mark)
        return (mark if is_start else b"") + encoder.encode(text, final=True)


def quoted(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def is_formula(cell: str) -> bool:
    """Tells whether a spreadsheet would run the cell."""
    return bool(_FORMULA.match(cell)) and not NUMBER.fullmatch(cell)
