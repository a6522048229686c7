"""Measures what users get: quality.py --outputs=FILE.jsonl [--labels=FILE.tsv].

The outputs come from `paraphrase`. The labels, which docs/evaluation.md describes, must cover them.
Results whose `id` has a colon, as those of `control_requests.py` do, get a line for each kind.
"""

import collections
import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from absl import flags

from input_pipeline import labels
from paracore.errors import InputError
from paracore.evaluation.bleu import Bleu
from paracore.io import result_files
from paracore.text.lexical import bare_words, is_reordered
from paracore.text.style import Sentence
from sowreap_cli import cli

_OUTPUTS = flags.DEFINE_string("outputs", None, "What paraphrase wrote.", required=True)
_LABELS = flags.DEFINE_string("labels", None, "A table of source, output and label.")

Rows = Sequence[tuple[str, list[str]]]  # Each source with its outputs.


def _change(rows: Rows) -> dict[str, float]:
    bleu = Bleu().sentence
    among = [[bleu(a, b) for a, b in itertools.permutations(own, 2)] for _, own in rows if own[1:]]
    reordered = (any(is_reordered(bare_words(s), bare_words(o)) for o in own) for s, own in rows)
    return {
        "answered_percent": 100 * fmean(bool(own) for _, own in rows),
        "with_three_percent": 100 * fmean(len(own) >= 3 for _, own in rows),
        "reordered_percent": 100 * fmean(reordered),
        "bleu_with_source": fmean(bleu(output, s) for s, own in rows for output in own),
        "first_bleu_with_source": fmean(bleu(own[0], s) for s, own in rows if own),
        **({"bleu_among_outputs": fmean(map(fmean, among))} if among else {}),
    }


def _verdicts(rows: Rows, path: Path) -> dict[str, float]:
    known = {(pair.source, pair.output): pair.label for pair in labels.read_labels(path)}
    try:
        found = [[known[Sentence.of(s).text, Sentence.of(o).text] for o in own] for s, own in rows]
    except KeyError as error:
        raise InputError(f"{path} has no label for {error}") from error
    return {
        "first_good_percent": 100 * fmean(own[0] == "good" for own in found if own),
        "good_percent": 100 * fmean(label == "good" for own in found for label in own),
        "meaning_fault_percent": 100 * fmean(label == "meaning" for own in found for label in own),
    }


def main() -> None:
    kinds = collections.defaultdict(list)
    for result in result_files.read_results(_OUTPUTS.value):
        kind = str(result.id).rpartition(":")[0] or "all"
        kinds[kind].append((result.source, [p.text for p in result.paraphrases]))
    for kind, rows in kinds.items():
        measures = _change(rows) | (_verdicts(rows, Path(_LABELS.value)) if _LABELS.value else {})
        counts = {"sentences": len(rows), "outputs": sum(len(own) for _, own in rows)}
        rounded = {name: round(value, 1) for name, value in measures.items()}
        print(json.dumps({"kind": kind} | counts | rounded))


if __name__ == "__main__":
    cli.run(main)
