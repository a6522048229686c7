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


@dataclasses.dataclass(frozen=True)
class Labelled:
    """A labelled pair of natural, untokenised texts. A flawed output may have a `correction`."""

    source: str
    output: str
    label: str
    correction: str = ""

    @property
    def is_good(self) -> bool:
        return self.label == "good"


def read_labels(path: Path) -> Iterator[Labelled]:
    """Reads a table whose header names a source, a target, a `label` and maybe a `correction`."""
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
        texts = (row.source, row.target, row.correction)
        source, output, correction = (Sentence.of(text).text if text else "" for text in texts)
        yield Labelled(source, output, label, correction)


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
