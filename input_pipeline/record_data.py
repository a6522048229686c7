"""Makes examples from prepared records, choosing which to use, how often and in which direction."""

import collections
import hashlib
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from ml_collections import ConfigDict

from input_pipeline import prepare, records, survey
from input_pipeline.records import Record
from paracore.errors import InputError
from paracore.judging.similarity import WordEncoder
from paracore.runtime import caches
from paracore.syntax.loading import load_parser
from paracore.training.task import Data, Example

log = logging.getLogger("sowreap")

SAMPLE = Path(__file__).parent / "sample.tsv"
_SAMPLE_STEPS = 300
_BLOCK_RECORDS = 20_000

# A `Convert` turns one record into examples, with the source and target swapped if the flag is set.
# If it raises an `InputError`, the record is counted as left out.
Convert = Callable[[Record, bool, np.random.Generator], Iterable[Example]]


def _prepared_sample() -> Path:
    parser, encoder = load_parser(), WordEncoder()
    key = hashlib.sha256(SAMPLE.read_bytes() + f"{parser.name} {encoder.name}".encode()).hexdigest()
    folder = caches.root() / f"sample-{records.RECORDS_VERSION}-{key[:12]}"
    settings = survey.Settings(reversible=("sample",), dev_share=0.1)
    prepare.prepare([SAMPLE], folder, settings, parser, encoder)
    return folder


def selected(
    found: Iterable[Record],
    config: ConfigDict,
    rng: np.random.Generator,
    every: bool = False,
) -> Iterator[Record]:
    """Applies the config's score ranges, then its sampling weights. A missing score passes.

    With `every`, all are kept, but each still uses a random number, so later draws do not change.
    """
    ranges = [(name, low, high) for name, (low, high) in config.select.items()]
    weights, monotone = config.corpus_weights.to_dict(), config.monotone_weight
    for record in found:
        scores, weight = record.scores, weights.get(record.corpus, 1.0)
        if failed := {n for n, low, high in ranges if scores[n] < low or scores[n] > high}:
            weight *= monotone if failed <= {"reordering", "tau"} else 0.0
        if rng.random() < weight or every:
            yield record


class RecordData:
    """The records that a config names, and a task's way to `convert` each into examples."""

    def __init__(self, config: ConfigDict, convert: Convert):
        self._config, self._convert = config, convert
        if not config.data:
            config.steps = min(config.steps, _SAMPLE_STEPS)
            log.warning(
                "no --config.data was given: training for %d steps on all of a small bundled, "
                "model-written sample. That tries the pipeline out; the model will be poor.",
                config.steps,
            )
        self.prepared = records.PreparedData(Path(config.data or _prepared_sample()))
        self._blocks = math.ceil(self.prepared.size("train") / _BLOCK_RECORDS)

    def as_data(self, widths: Mapping[str, float] | None = None, packs: bool = False) -> Data:
        fingerprint = self.prepared.manifest["fingerprint"]
        return Data(fingerprint, self._train, self._dev, self._blocks, widths or {}, packs)

    def _selected(self, found: Iterable[Record], rng: np.random.Generator) -> Iterator[Record]:
        return selected(found, self._config, rng, every=not self._config.data)

    def converted(self, found: Iterable[Record], rng: np.random.Generator) -> list[Example]:
        examples, lost = list[Example](), collections.Counter[str]()
        for record in found:
            try:
                examples += self._convert(record, record.reversible and rng.random() < 0.5, rng)
            except InputError as error:
                lost[str(error)] += 1
        for reason, count in lost.items():
            log.info("left out %d pairs: %s", count, reason)
        return examples

    def _train(self, block: int, rng: np.random.Generator) -> list[Example]:
        start, stop = (self.prepared.size("train") * b // self._blocks for b in (block, block + 1))
        return self.converted(self._selected(self.prepared.read("train", start, stop), rng), rng)

    def dev_records(self) -> list[Record]:
        """Returns the selected dev records or, where the selection leaves none, all of them."""
        found = list(self.prepared.read("dev", stop=_BLOCK_RECORDS))
        chosen = list(self._selected(found, np.random.default_rng(0))) or found
        return chosen[: self._config.dev_examples]

    def _dev(self) -> list[Example]:
        examples = self.converted(self.dev_records(), np.random.default_rng(0))
        return examples[: self._config.dev_examples]
