"""Reads labelled pairs, and splits them so that no sentence is in both training and dev."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from input_pipeline import curation, pairs
from paracore.errors import InputError
from paracore.text.style import Sentence

LABELS = ("good", "clumsy", "grammar", "meaning")
_BINARY = {"1": "good", "0": "meaning"}  # As in PAWS.
_TOP_GRADE = 4
_GRADES = {"": None} | {str(grade): grade for grade in range(_TOP_GRADE + 1)}


@dataclasses.dataclass(frozen=True)
class Labelled:
    """A labelled pair of natural, untokenised texts. A flawed output may have a `correction`."""

    source: str
    output: str
    label: str
    correction: str = ""
    grade: int | None = None  # A second reader's, from 0 (plainly flawed) to 4 (plainly good).

    @property
    def is_good(self) -> bool:
        return self.label == "good"

    @property
    def goodness(self) -> float:
        """Returns the judge's target. A grade counts double, as it also tells how sure it is."""
        if self.grade is None:
            return float(self.is_good)
        return (self.is_good + 2 * self.grade / _TOP_GRADE) / 3


def read_labels(path: Path) -> Iterator[Labelled]:
    """Reads a table of sources, targets and labels, maybe with `correction` and `grade`."""
    for row in pairs.read_rows(path, pairs.Reading("tsv")):
        if isinstance(row, pairs.BadLine):
            raise InputError(f"{path}, line {row.line}: {row.reason}")
        if row.label is None:
            raise InputError(f"{path} needs a header with the columns source, output and label")
        if (label := _BINARY.get(row.label, row.label.lower())) not in LABELS:
            raise InputError(
                f"{path}, line {row.line}: the label must be {', '.join(LABELS)}, 1 or 0, "
                f"not {row.label!r}"
            )
        if row.grade not in _GRADES:
            raise InputError(
                f"{path}, line {row.line}: the grade must be a whole number from 0 to "
                f"{_TOP_GRADE} or empty, not {row.grade!r}"
            )
        texts = (row.source, row.target, row.correction)
        source, output, correction = (Sentence.of(text).text if text else "" for text in texts)
        yield Labelled(source, output, label, correction, _GRADES[row.grade])


def connected_groups(found: Sequence[Labelled]) -> list[str]:
    """Returns for each pair the alphabetically first sentence that shared sentences link it to."""
    sides = [(pair.source.lower(), pair.output.lower()) for pair in found]
    numbers, least = (
        curation.connected_groups(np.array(sides, object).reshape(-1, 2)),
        dict[int, str](),
    )
    for number, own in zip(numbers, sides, strict=True):
        least[number] = min(least.get(number, own[0]), *own)
    return [least[number] for number in numbers]
