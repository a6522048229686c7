"""Says which field of a row is its text and which is its label, wherever fields have names."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from paracore.errors import InputError
from paracore.io.tables import key_of, place_of
from sowreap.augmenting.annotations import annotation_in
from sowreap.augmenting.examples import Addition, Example
from sowreap.augmenting.origins import Origins, Row, Rows, is_blank

_TEXT_NAMES = ("text", "sentence")
_LABEL_NAMES = ("label", "intent", "category")


def _named(wanted: Sequence[str], names: Sequence[str], flag: str, place: str) -> str:
    """Returns the first wanted name as the data spells it."""
    for own in wanted:
        if (index := place_of(own, names)) is not None:
            return names[index]
    raise InputError(
        f"{place} has no field named {' or '.join(map(str, wanted))}; give {flag} one of: "
        f"{', '.join(map(str, names))[:200] or 'it has none'}"
    )


def label_name(label: str | None, names: Sequence[str], flag: str, place: str) -> str | None:
    """Returns the field that `flag` names, or else the only one that has a label's usual name."""
    if label is not None:
        return _named([label], names, flag, place)
    found = [name for name in names if key_of(str(name)) in _LABEL_NAMES]
    if len(found) > 1:
        raise InputError(f"{place} has both {found[0]} and {found[1]}; choose one with {flag}")
    return found[0] if found else None


def label_of(value: Any) -> str | None:
    return None if is_blank(value) else str(value).strip()


@dataclasses.dataclass(frozen=True)
class Columns:
    text: str
    label: str | None
    origins: Origins

    @classmethod
    def of(
        cls, rows: Rows, column: str | None, label: str | None, place: str, dashes: str = "--"
    ) -> "Columns":
        """Finds the columns. `dashes` is what stands before an option's name in a message."""
        names = list(dict.fromkeys(name for row in rows() for name in row))
        text = _named([column] if column else _TEXT_NAMES, names, f"{dashes}column", place)
        others = names if label else [name for name in names if name != text]
        label = label_name(label, others, f"{dashes}label", place)
        if label == text:
            raise InputError(f"{dashes}label names {text}, which is the column that has the text")
        return cls(text, label, Origins.of(names, rows))

    def _annotation_error(self, row: Row, text: str) -> str | None:
        for name, value in row.items():
            if name != self.text and (held := annotation_in(value, text)):
                return (
                    f"{name} holds {held}, which would be wrong in a new row; "
                    "give slots as Rasa YAML, CoNLL or a folder of seq.in and seq.out"
                )
        return None

    def example(self, row: Row, place: str, error: str | None = None) -> Example:
        text = row.get(self.text)
        if is_blank(text):
            text, error = "", error or f"{self.text} is empty"
        elif not isinstance(text, str):
            text, error = "", error or f"{self.text} must be a string, not {repr(text)[:50]}"
        else:
            error = error or self._annotation_error(row, text)
        label = label_of(row.get(self.label)) if self.label else None
        return Example(place, text.strip(), label, (), self.origins.is_original(row), error)

    def changes(self, row: Row, number: int, addition: Addition) -> dict[str, Any]:
        """Returns the fields in which a new row differs from the input's row `number`."""
        return {self.text: addition.text, **self.origins.of_new_row(row, number, addition.quality)}
