"""A task's examples as stored arrays of subword ids, to train from without TensorFlow or a parser.

The folder holds a file for each block of examples, the vocabulary, and a manifest. It also holds
the dev records and a sample of the training ones, which a task reads for its spec and its samples.
"""

import hashlib
import io
import itertools
import json
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from input_pipeline.records import Record
from paracore.errors import InputError
from paracore.runtime import files
from paracore.training.task import Example, Task

ARRAYS_VERSION = 1
MANIFEST = "arrays.json"
_RECORDS, _VOCABULARY = "records.json.xz", "vocab.model"
_SAMPLED_RECORDS = 2000
_SELECTION = ("select", "monotone_weight", "corpus_weights")


def _block_name(number: int) -> str:
    return f"block-{number:05}.npz"


def _narrow(values: Iterator[int]) -> np.ndarray:
    """Returns the values in the smallest type that holds them all."""
    array = np.fromiter(values, np.int32)
    limits = array.min(initial=0), array.max(initial=0)
    return array.astype(np.result_type(*map(np.min_scalar_type, limits)))


def _packed(examples: Sequence[Example]) -> bytes:
    """Returns an .npz file with each feature's values, end to end, and its lengths."""
    columns: dict[str, Any] = {}
    for name in examples[0]:
        columns[f"values/{name}"] = _narrow(value for e in examples for value in e[name])
        columns[f"lengths/{name}"] = _narrow(len(e[name]) for e in examples)
    np.savez_compressed(content := io.BytesIO(), **columns)
    return content.getvalue()


def _selection(config: ConfigDict) -> dict[str, Any]:
    settings = json.loads(config.to_json())
    return {name: settings[name] for name in _SELECTION}


def _digest(examples: Sequence[Example]) -> str:
    return hashlib.sha256(json.dumps(examples, sort_keys=True, default=int).encode()).hexdigest()


def _drawn(task: Task, epochs: int) -> Iterator[list[Example]]:
    """Yields the blocks that training from the task's records would draw, less any empty ones."""
    for number in range(epochs * task.data.blocks_per_epoch):
        rng = np.random.default_rng([task.config.seed, number])
        if examples := task.data.train(number % task.data.blocks_per_epoch, rng):
            yield examples


def write(task: Any, folder: Path, epochs: int, most_bytes: int) -> dict[str, Any]:
    """Stores up to `epochs` draws of a task that has `records`, and returns the manifest."""
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} already holds arrays; delete it, or choose another folder")
    sample = task.records.prepared.read("train", stop=_SAMPLED_RECORDS)
    records = {
        "train": [record.as_json(with_rules=False) for record in sample],
        "dev": [record.as_json(with_rules=True) for record in task.records.dev_records()],
    }
    contents = {
        _VOCABULARY: task.records.prepared.vocabulary,
        _RECORDS: lzma.compress(json.dumps(records, separators=(",", ":")).encode()),
    }
    sizes: list[int] = []
    for examples in _drawn(task, epochs):
        block = _packed(examples)
        if (needed := sum(map(len, contents.values())) + len(block)) > most_bytes:
            if sizes:
                break
            raise InputError(f"{folder} needs {needed} bytes for one block, but has {most_bytes}")
        contents[_block_name(len(sizes))] = block
        sizes.append(len(examples))
    if not sizes:
        raise InputError(f"no training example for {folder} passes config.select")
    manifest = {
        "format_version": ARRAYS_VERSION,
        "fingerprint": hashlib.sha256(b"".join(contents.values())).hexdigest(),
        "selection": _selection(task.config),
        "dev_digest": _digest(task.data.dev()),
        "examples": sizes,
        "bytes": sum(map(len, contents.values())),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with files.replacing(folder / name, "wb") as stream:
            stream.write(content)
    files.write_json(folder / MANIFEST, manifest)  # It comes last, as it marks a whole folder.
    return manifest


class StoredArrays:
    """A folder written by `write`. Its `read` gives the few records that it holds."""

    def __init__(self, folder: Path):
        self._folder, self.manifest = folder, files.read_json(folder / MANIFEST)
        files.check_version(self.manifest, ARRAYS_VERSION, folder)
        self.blocks = len(self.manifest["examples"])
        self.vocabulary = (folder / _VOCABULARY).read_bytes()
        try:
            self._records = json.loads(lzma.decompress((folder / _RECORDS).read_bytes()))
        except lzma.LZMAError as error:
            raise InputError(f"{folder / _RECORDS} is damaged: {error}") from error

    def read(self, split: str, start: int = 0, stop: int | None = None) -> Iterator[Record]:
        return map(Record.from_json, self._records[split][start:stop])

    def check(self, config: ConfigDict, dev: Sequence[Example]) -> None:
        """Refuses a task that would make other examples, as its `dev` examples show."""
        for name, value in _selection(config).items():
            if value != (stored := self.manifest["selection"][name]):
                raise InputError(f"{self._folder} was written with config.{name}={stored}")
        if _digest(dev) != self.manifest["dev_digest"]:
            raise InputError(
                f"{self._folder} holds the examples of another task, settings or release; "
                "write the arrays again with the settings that you train with"
            )

    def examples(self, block: int) -> list[Example]:
        path, columns = self._folder / _block_name(block), {}
        try:
            with np.load(path) as stored:
                for name in (k.removeprefix("values/") for k in stored if k.startswith("values/")):
                    values, lengths = (
                        stored[f"{k}/{name}"].tolist() for k in ("values", "lengths")
                    )
                    spans = itertools.pairwise(itertools.accumulate(lengths, initial=0))
                    columns[name] = [values[start:end] for start, end in spans]
        except (EOFError, OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{path} is missing or damaged: {error}") from error
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
