"""Measures what `augment` wrote: augmentation.py --train=IN --augmented=OUT [--dev=FILE].

For CSV files, it trains a classifier with and without the new rows. For folders of BIO tags, it
counts the new rows whose slots differ from their original's.
"""

import csv
import json
import random
import re
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from absl import flags
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from paracore.errors import InputError
from paracore.evaluation.bleu import Bleu
from sowreap_cli import cli

_TRAIN = flags.DEFINE_string("train", None, "The original CSV file or BIO folder.", required=True)
_AUGMENTED = flags.DEFINE_string("augmented", None, "What augment made of it.", required=True)
_DEV = flags.DEFINE_string("dev", None, "A CSV file on which to test the classifier.")
_COLUMN = flags.DEFINE_string("column", "text", "The column with the text.")
_LABEL = flags.DEFINE_string("label", "category", "The column with the label.")
_SEEDS = flags.DEFINE_integer("seeds", 5, "How many draws of random edits to average.")

_EDITED_SHARE = 0.1  # The share of a sentence's words that the random edits touch.

Row = dict[str, str]


def _read_table(path: str) -> list[Row]:
    with open(path, encoding="utf-8-sig", newline="") as stream:
        reader = csv.DictReader(stream)
        for name in (_COLUMN.value, _LABEL.value):
            if name not in (reader.fieldnames or ()):
                raise InputError(f"{path} has no column named {name}; give --column or --label")
        return [row | {"text": row[_COLUMN.value], "label": row[_LABEL.value]} for row in reader]


def _read_folder(path: str) -> list[Row]:
    names = {"text": "seq.in", "tags": "seq.out", "label": "label", "origin": "origin"}
    paths = {key: Path(path, name) for key, name in names.items() if Path(path, name).exists()}
    columns = [own.read_text("utf-8").splitlines() for own in paths.values()]
    return [dict(zip(paths, lines, strict=True)) for lines in zip(*columns, strict=True)]


def _accuracy(train: Sequence[Row], dev: Sequence[Row]) -> float:
    """Both parts of the classifier have scikit-learn's defaults, with time to converge."""
    classifier = make_pipeline(TfidfVectorizer(), LogisticRegression(max_iter=1000))
    classifier.fit([row["text"] for row in train], [row["label"] for row in train])
    return 100 * classifier.score([row["text"] for row in dev], [row["label"] for row in dev])


def _randomly_edited(row: Row, rng: random.Random) -> Row:
    """Swaps some words or deletes some, each half of the time."""
    words = row["text"].split()
    is_swap = rng.random() < 0.5
    for _ in range(max(1, round(_EDITED_SHARE * len(words)))):
        if len(words) < 2:
            break
        first, second = rng.sample(range(len(words)), 2)
        if is_swap:
            words[first], words[second] = words[second], words[first]
        else:
            del words[first]
    return row | {"text": " ".join(words)}


def _accuracies(
    train: list[Row], new: list[Row], origins: Sequence[Row], dev: Sequence[Row]
) -> dict[str, Any]:
    """The random edits add as many rows to each original as `augment` did."""
    edited = []
    for seed in range(_SEEDS.value):
        rng = random.Random(seed)
        edited.append(_accuracy(train + [_randomly_edited(row, rng) for row in origins], dev))
    return {
        "accuracy_without": round(_accuracy(train, dev), 2),
        "accuracy_augmented": round(_accuracy(train + new, dev), 2),
        "accuracy_random_edits": round(statistics.mean(edited), 2),
        "accuracy_random_edits_by_seed": [round(accuracy, 2) for accuracy in edited],
    }


def _slots(row: Row) -> list[str] | None:
    """Returns each slot's words and tags, sorted, or None if words and tags differ in number."""
    words, tags = row["text"].split(), row["tags"].split()
    if len(words) != len(tags):
        return None
    kinds = "".join(tag[0] for tag in tags)
    spans = (slice(*match.span()) for match in re.finditer("[^O]I*", kinds))
    return sorted(" ".join(words[span] + tags[span]) for span in spans)


def main() -> None:
    is_folder = Path(_TRAIN.value).is_dir()
    read = _read_folder if is_folder else _read_table
    train, augmented = read(_TRAIN.value), read(_AUGMENTED.value)
    new = augmented[len(train) :]
    if not new or "origin" not in new[0]:
        raise InputError(f"{_AUGMENTED.value} has no new rows that name their origin")
    origins = [train[int(row["origin"]) - 1] for row in new]
    pairs, bleu = list(zip(new, origins, strict=True)), Bleu()
    scores = [bleu.sentence(row["text"], origin["text"]) for row, origin in pairs]
    report: dict[str, Any] = {
        "originals": len(train),
        "new_rows": len(new),
        "share_with_a_new_row": round(len({row["origin"] for row in new}) / len(train), 3),
        "bleu_with_origin": round(statistics.mean(scores), 1),
    }
    if is_folder:
        report["rows_with_damaged_tags"] = sum(_slots(row) != _slots(old) for row, old in pairs)
    elif _DEV.value:
        report |= _accuracies(train, new, origins, _read_table(_DEV.value))
    print(json.dumps(report))


if __name__ == "__main__":
    cli.run(main)
