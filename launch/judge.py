"""Scores paraphrases: judge --input=PAIRS prints a JSON line for each pair, with its quality."""

import functools
import json
from typing import Any

from absl import flags

from input_pipeline import pairs
from paracore.errors import InputError, attempt, isolating_errors, skipping_errors
from paracore.io.tally import Tally
from paracore.nn import precision
from paracore.pipeline import values
from paracore.pipeline.tools import Tools
from paracore.runtime.batching import chunks
from paracore.text.style import Sentence
from sowreap_cli import cli, pair_flags

flags.adopt_module_key_flags(pair_flags)
_INPUT = flags.DEFINE_string(
    "input", None, "A file of sources and paraphrases; - is standard input."
)
_JUDGE = flags.DEFINE_string("judge", None, "A judge's training run or export.")
_PRECISION = flags.DEFINE_enum(
    "precision",
    precision.FASTEST,
    precision.CHOICES,
    "Of matrix products.",
)

Row = pairs.Pair | pairs.BadLine


def _natural(row: Row) -> tuple[str, str]:
    if isinstance(row, pairs.BadLine):
        raise InputError(row.reason)
    values.text("the source", row.source)
    values.text("the paraphrase", row.target)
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
    rows = pairs.read_rows(_INPUT.value, pair_flags.reading())
    tools, tally = Tools(judge_folder=_JUDGE.value, precision=_PRECISION.value), Tally()
    for chunk in chunks(rows):
        score = functools.partial(isolating_errors, tools.judge.qualities)
        outcomes = skipping_errors(score, [attempt(_natural, row) for row in chunk])
        for record in map(_record, chunk, outcomes):
            tally.add(f"line {record['line']}: {record['error']}" if record["error"] else None)
            print(json.dumps(record, ensure_ascii=False))
    tally.finish()


if __name__ == "__main__":
    cli.run(main)
