"""Makes examples from prepared records, choosing which to use, how often and in which direction."""

import collections
import functools
import hashlib
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from input_pipeline import arrays, records
from input_pipeline.records import Chunk, Record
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
    from input_pipeline import prepare, survey  # These need TensorFlow, and arrays do not.

    parser, encoder = load_parser(), WordEncoder()
    key = hashlib.sha256(SAMPLE.read_bytes() + f"{parser.name} {encoder.name}".encode()).hexdigest()
    folder = caches.root() / f"sample-{records.RECORDS_VERSION}-{key[:12]}"
    settings = survey.Settings(reversible=("sample",), dev_share=0.1)
    prepare.prepare([SAMPLE], folder, settings, parser, encoder)
    return folder


def _chances(chunk: Chunk, config: ConfigDict) -> np.ndarray:
    """Returns each record's chance of being used. A missing score passes any range."""
    chances, is_monotone = np.ones(len(chunk.stored)), np.zeros(len(chunk.stored), bool)
    for corpus, weight in config.corpus_weights.items():
        chances[chunk.corpora == corpus.encode()] = weight
    for name, (low, high) in config.select.items():
        scores = chunk.scores[:, records.SCORES.index(name)]
        failed = (scores < low) | (scores > high)
        if name in ("reordering", "tau"):
            is_monotone |= failed
        else:
            chances[failed] = 0
    return np.where(is_monotone, chances * config.monotone_weight, chances)


def selected(
    chunks: Iterable[Chunk],
    config: ConfigDict,
    rng: np.random.Generator,
    every: bool = False,
) -> Iterator[Record]:
    """Applies the config's score ranges and sampling weights, and decodes only what is kept.

    With `every`, all are kept, but each still uses a random number, so later draws do not change.
    """
    for chunk in chunks:
        for index, chance in enumerate(_chances(chunk, config).tolist()):
            if rng.random() < chance or every:
                yield chunk.record(index)


class RecordData:
    """The records that a config names, and a task's way to `convert` each into examples.

    If the config names stored arrays, the training examples come from those, already converted.
    """

    prepared: Any  # The `PreparedData`, or the `StoredArrays`.

    def __init__(self, config: ConfigDict, convert: Convert):
        self._config, self._convert = config, convert
        if not config.data:
            config.steps = min(config.steps, _SAMPLE_STEPS)
            log.warning(
                "no --config.data was given: training for %d steps on all of a small bundled, "
                "model-written sample. That tries the pipeline out; the model will be poor.",
                config.steps,
            )
        folder = Path(config.data or _prepared_sample())
        self._has_arrays = (folder / arrays.MANIFEST).is_file()
        if self._has_arrays:
            self.prepared = arrays.StoredArrays(folder)
            self._blocks = self.prepared.blocks
        else:
            self.prepared = records.PreparedData(folder)
            self._blocks = math.ceil(self.prepared.size("train") / _BLOCK_RECORDS)

    def as_data(self, widths: Mapping[str, float] | None = None, packs: bool = False) -> Data:
        fingerprint = self.prepared.manifest["fingerprint"]
        return Data(fingerprint, self._train, self._dev, self._blocks, widths or {}, packs)

    def _selected(self, chunks: Iterable[Chunk], rng: np.random.Generator) -> Iterator[Record]:
        return selected(chunks, self._config, rng, every=not self._config.data)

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

    @functools.cached_property
    def _checked_arrays(self) -> arrays.StoredArrays:
        """Checks on first use, since a task can convert records only once it is built."""
        self.prepared.check(self._config, self._dev())
        return self.prepared

    def _train(self, block: int, rng: np.random.Generator) -> list[Example]:
        if self._has_arrays:
            return self._checked_arrays.examples(block)
        start, stop = (self.prepared.size("train") * b // self._blocks for b in (block, block + 1))
        return self.converted(self._selected(self.prepared.chunks("train", start, stop), rng), rng)

    def dev_records(self) -> list[Record]:
        """Returns the selected dev records or, where the selection leaves none, all of them."""
        most = self._config.dev_examples
        if not self._has_arrays:  # Arrays hold only the selected ones.
            chunks = self.prepared.chunks("dev", stop=_BLOCK_RECORDS)
            if chosen := list(self._selected(chunks, np.random.default_rng(0))):
                return chosen[:most]
        return list(self.prepared.read("dev", stop=most))

    def _dev(self) -> list[Example]:
        examples = self.converted(self.dev_records(), np.random.default_rng(0))
        return examples[: self._config.dev_examples]
