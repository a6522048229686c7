"""Scores paraphrases: judge --input=PAIRS prints a JSON line for each pair, with its quality."""

import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from absl import flags

from input_pipeline import pairs
from paracore import cli, requests
from paracore.errors import InputError, isolating_errors
from paracore.judging.judge import Judge
from paracore.nn import precision
from paracore.text.style import Sentence

_INPUT = flags.DEFINE_string(
    "input", None, "A file of sources and paraphrases; - is standard input."
)
_FORMAT = flags.DEFINE_enum("input_format", "auto", pairs.FORMATS, "The form of the pair file.")
_JUDGE = flags.DEFINE_string("judge", None, "A judge's training run or export.")
_PRECISION = flags.DEFINE_enum("precision", "float32", precision.PRECISIONS, "Of matrix products.")

Row = pairs.Pair | pairs.BadLine


def _natural(row: Row) -> tuple[str, str]:
    if isinstance(row, pairs.BadLine):
        raise InputError(row.reason)
    requests.check_text("the source", row.source)
    requests.check_text("the paraphrase", row.target)
    return Sentence.of(row.source).text, Sentence.of(row.target).text


def _record(row: Row, outcome: float | InputError) -> dict[str, Any]:
    source, text = (row.source, row.target) if isinstance(row, pairs.Pair) else (None, None)
    record = {"line": row.line, "source": source, "paraphrase": text}
    if isinstance(outcome, InputError):
        return record | {"quality": None, "error": str(outcome)}
    return record | {"quality": round(outcome, 4), "error": None}


def main() -> None:
    if not _INPUT.value:
        raise InputError("give --input=FILE, or --input=- for standard input")
    rows, tally = pairs.read_rows(_INPUT.value, _FORMAT.value), cli.Tally()
    chunk = list(itertools.islice(rows, requests.CHUNK))  # A bad file need not wait for the model.
    judge = Judge.load(Path(_JUDGE.value) if _JUDGE.value else None, _PRECISION.value)

    def qualities(own: Sequence[Row]) -> list[float]:
        return judge.qualities(list(map(_natural, own)))

    while chunk:
        for record in map(_record, chunk, isolating_errors(qualities, chunk)):
            tally.add(record["error"] and f"line {record['line']}: {record['error']}")
            print(json.dumps(record, ensure_ascii=False))
        chunk = list(itertools.islice(rows, requests.CHUNK))
    tally.finish()


if __name__ == "__main__":
    cli.run(main)
