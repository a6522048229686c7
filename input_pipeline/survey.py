"""The first, cheap pass of `prepare`, which picks pairs and learns IDF weights and a vocabulary."""

import array
import collections
import dataclasses
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from input_pipeline import curation, pairs
from input_pipeline.pairs import BadLine, Pair
from paracore.errors import InputError
from paracore.text.lexical import bare_words
from paracore.text.style import Sentence
from paracore.text.vocabulary import train_vocabulary

_VOCABULARY_SENTENCES = 500_000
_MAX_CHARACTERS = 500  # Each character may be a subword, and the encoders take at most 512.


@dataclasses.dataclass(frozen=True)
class Settings:
    """The options of `prepare`. `reversible` and `keep` name input files, without extensions."""

    input_format: str = "auto"
    reversible: Sequence[str] = ()
    keep: Mapping[str, int] = dataclasses.field(default_factory=dict)
    max_tokens: int = 80
    dev_share: float = 0.01
    vocab_size: int = 8000
    seed: int = 0
    label: str | None = None
    encoding: str | None = None
    columns: Sequence[str] | None = None
    has_header: bool | None = None

    @property
    def reading(self) -> pairs.Reading:
        return pairs.Reading(
            self.input_format, self.label, self.encoding, self.columns, self.has_header
        )


def _fault(pair: Pair, settings: Settings) -> str | None:
    texts = (pair.source, pair.target)
    if max(map(len, texts)) > _MAX_CHARACTERS:
        return f"longer than {_MAX_CHARACTERS} characters"
    if max(len(Sentence.of(text).words) for text in texts) > settings.max_tokens:
        return f"longer than {settings.max_tokens} tokens"
    source, target = map(bare_words, texts)
    if not source or not target:
        return "a side has no words"
    return "the sides have the same words" if source == target else None


def screened(
    path: Path, settings: Settings, chosen: Sequence[int] | None
) -> Iterator[Pair | BadLine]:
    """Yields a file's pairs, with a `BadLine` that gives the reason for each dropped one."""
    lines = None if chosen is None else set(chosen)
    for row in pairs.read_pairs(path, settings.reading):
        if isinstance(row, Pair):
            fault = (
                _fault(row, settings)
                if lines is None or row.line in lines
                else "not picked by keep"
            )
            yield BadLine(row.line, fault) if fault else row
        else:
            yield row


def _dev_lines(lines: Mapping[str, Sequence[int]], members: Any, share: float) -> dict[str, Any]:
    """Returns each corpus's dev lines: whole groups, joined wherever they share a sentence."""
    groups = curation.connected_groups(np.reshape(members, (-1, 3))) if members else np.zeros(1)
    if not groups.any():
        return {}
    is_dev = iter(curation.held_out(groups, share))
    return {name: [line for line in own if next(is_dev)] for name, own in lines.items()}


def survey(inputs: Sequence[Path], settings: Settings) -> tuple[dict[str, Any], bytes]:
    """Returns the findings, as JSON, and the trained vocabulary."""
    chosen: dict[str, list[int]] = {}
    dropped: dict[str, dict[str, dict[str, int]]] = {}
    frequency: collections.Counter[str] = collections.Counter()
    sample: list[Sequence[str]] = []
    lines, members = dict[str, Any](), array.array("q")  # Arrays let a large corpus fit in memory.
    rng, sentences = random.Random(0), 0
    for path in inputs:
        name = pairs.corpus_name(path)
        if name in settings.keep:
            rows = (r for r in pairs.read_pairs(path, settings.reading) if isinstance(r, Pair))
            chosen[name] = curation.best_lines(rows, settings.keep[name], settings.seed)
        dropped[name], lines[name] = {}, array.array("q")
        for row in screened(path, settings, chosen.get(name)):
            if isinstance(row, BadLine):
                count = dropped[name].setdefault(row.reason, {"count": 0, "first_line": row.line})
                count["count"] += 1
                continue
            lines[name].append(row.line)
            members.extend(
                curation.stable_hash(t.lower()) for t in (row.group, row.source, row.target)
            )
            for text in (row.source, row.target):
                words = Sentence.of(text).lower().words
                frequency.update(set(words))
                sentences += 1
                if len(sample) < _VOCABULARY_SENTENCES:
                    sample.append(words)
                elif (slot := rng.randrange(sentences)) < len(sample):
                    sample[slot] = words
    if not (dev_lines := _dev_lines(lines, members, settings.dev_share)):
        fault = (
            "fewer than two groups of usable pairs with no sentence in common, to train and test"
        )
        raise InputError("\n".join([fault, *describe(dropped)]))
    findings = {
        "chosen": chosen,
        "dropped": dropped,
        "pairs": sentences // 2,
        "idf": {word: math.log(sentences / n) for word, n in frequency.items() if n > 1},
        "dev_lines": dev_lines,
    }
    return findings, train_vocabulary(sample, settings.vocab_size)


def describe(dropped: dict[str, dict[str, dict[str, int]]]) -> list[str]:
    return [
        f"{corpus}: dropped {found['count']}: {reason} (first at line {found['first_line']})"
        for corpus, reasons in dropped.items()
        for reason, found in reasons.items()
    ]
