"""The stored format of prepared records: a TFDS dataset, a vocabulary and a manifest."""

import contextlib
import functools
import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from input_pipeline.tensorflow_setup import tf, tfds
from paracore.errors import InputError
from paracore.runtime import files
from paracore.syntax import phrases, trees
from paracore.text.style import Sentence

RECORDS_VERSION = 1
MANIFEST = "manifest.json"
SPLITS = ("train", "dev")
SCORES = (
    "shorter_length",
    "longer_length",
    "length_ratio",
    "reordering",
    "tau",
    "overlap",
    "bertscore",
    "facts_kept",
    "corpus_score",
)
_READ_BATCH, _READ_BYTES = 4096, 2**20
_EXAMPLE = tf.train.Example


def _features() -> Any:
    def array(dtype: type, *inner: int) -> Any:
        return tfds.features.Tensor(shape=(None, *inner), dtype=dtype)

    per_token = ("starts", "ends", "spaces", "heads", "links", "order", "phrasal_order")
    side = {"text": np.str_, "tree": np.str_, **{name: array(np.int32) for name in per_token}}
    return tfds.features.FeaturesDict(
        {
            "corpus": np.str_,
            "line": np.int64,
            "group": np.str_,
            "reversible": np.bool_,
            "source": side,
            "target": side,
            "phrases": array(np.int32, 4),
            "phrase_scores": array(np.float32),
            "rules": array(np.int32, 12),
            "rule_scores": array(np.float32),
            "scores": dict.fromkeys(SCORES, np.float32),
        }
    )


def keyed(record: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Returns a key and the record, in the form that TFDS takes."""
    for name, columns in (("phrases", 4), ("rules", 12)):
        record[name] = np.array(record[name], np.int32).reshape(-1, columns)
    return f"{record['corpus']}:{record['line']}", record


class Pairs(tfds.core.GeneratorBasedBuilder):
    """Parsed and aligned paraphrase pairs."""

    VERSION = tfds.core.Version(f"{RECORDS_VERSION}.0.0")

    def __init__(self, folder: os.PathLike[str], read_split: Callable[[str], Any]):
        self._read_split = read_split
        super().__init__(data_dir=os.fspath(folder))

    def _info(self) -> Any:
        return tfds.core.DatasetInfo(builder=self, features=_features())

    def _split_generators(self, dl_manager: Any) -> dict[str, Any]:
        return {split: self._generate_examples(split) for split in SPLITS}

    def _generate_examples(self, split: str) -> Any:
        return self._read_split(split)


def write_records(folder: os.PathLike[str], read_split: Callable[[str], Any], **beam: Any) -> None:
    """Writes the dataset. `read_split` returns `keyed` records, or a Beam transform of them."""
    config = tfds.download.DownloadConfig(try_download_gcs=False, **beam)
    with contextlib.redirect_stdout(io.StringIO()):  # TFDS wrongly announces a download.
        Pairs(folder, read_split).download_and_prepare(download_config=config)


def _builder(folder: Path, version: int = RECORDS_VERSION) -> Any:
    return tfds.builder_from_directory(str(folder / "pairs" / f"{version}.0.0"))


def sizes(folder: Path) -> dict[str, int]:
    splits = _builder(folder).info.splits
    return {split: splits[split].num_examples for split in SPLITS}


class Side:
    """One sentence of a record. Its orders follow the other sentence."""

    def __init__(self, features: Any, name: str):
        self._features, self._name = features, name
        self.text = self._text("text")

    def _text(self, field: str) -> str:
        return self._features[f"{self._name}/{field}"].bytes_list.value[0].decode()

    def _numbers(self, field: str) -> list[int]:
        return self._features[f"{self._name}/{field}"].int64_list.value[:]

    @property
    def order(self) -> list[int]:
        return self._numbers("order")

    @property
    def phrasal_order(self) -> list[int]:
        return self._numbers("phrasal_order")

    @functools.cached_property
    def sentence(self) -> Sentence:
        spans = zip(self._numbers("starts"), self._numbers("ends"), strict=True)
        words = tuple([self.text[start:end] for start, end in spans])
        return Sentence(words, tuple(map(bool, self._numbers("spaces"))))

    @functools.cached_property
    def tree(self) -> trees.Tree:
        return trees.read_tree(self._text("tree"))[0]


class Record:
    """A stored pair. Few may be selected, so all but the corpus and scores is decoded lazily."""

    def __init__(self, stored: bytes, corpus: str, scores: dict[str, float]):
        self._stored, self.corpus, self.scores = stored, corpus, scores

    @functools.cached_property
    def _features(self) -> Any:
        return _EXAMPLE.FromString(self._stored).features.feature

    @property
    def group(self) -> str:
        return self._features["group"].bytes_list.value[0].decode()

    @functools.cached_property
    def reversible(self) -> bool:
        return bool(self._features["reversible"].int64_list.value[0])

    @functools.cached_property
    def source(self) -> Side:
        return Side(self._features, "source")

    @functools.cached_property
    def target(self) -> Side:
        return Side(self._features, "target")

    def sides(self, reverse: bool) -> tuple[Side, Side]:
        return (self.target, self.source) if reverse else (self.source, self.target)

    def rules(self) -> Iterator[phrases.Rule]:
        rows = np.reshape(self._features["rules"].int64_list.value[:], (-1, 12)).tolist()
        for row, score in zip(rows, self._features["rule_scores"].float_list.value, strict=True):
            spans = list(zip(row[::2], row[1::2], strict=True))
            yield phrases.Rule(
                phrases.Abstraction(*spans[:3]), phrases.Abstraction(*spans[3:]), score
            )


def _records(stored: Any) -> Iterator[Record]:
    """Yields the records in a batch of serialised examples."""
    wanted = {f"scores/{name}": tf.io.FixedLenFeature((), tf.float32) for name in SCORES}
    found = tf.io.parse_example(stored, wanted | {"corpus": tf.io.FixedLenFeature((), tf.string)})
    scores = np.stack([found[name] for name in wanted], 1).tolist()
    for own, corpus, row in zip(stored.numpy(), found["corpus"].numpy(), scores, strict=True):
        yield Record(own, corpus.decode(), dict(zip(SCORES, row, strict=True)))


class PreparedData:
    """A folder written by `prepare`."""

    def __init__(self, folder: Path):
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} has no {MANIFEST}: run prepare, or let it finish")
        self.manifest = files.read_json(folder / MANIFEST)
        files.check_version(self.manifest, RECORDS_VERSION, folder)
        self.vocabulary = (folder / "vocab.model").read_bytes()
        self._builder = _builder(folder, self.manifest["format_version"])

    def size(self, split: str) -> int:
        return self._builder.info.splits[split].num_examples

    def target_values(self, count: int = 20_000) -> dict[str, list[float]]:
        """Returns the lengths and similarities of a sample of the training targets."""
        sample = [(r.target.sentence.text, r.scores) for r in self.read("train", stop=count)]
        return {
            "length": [len(text.split()) for text, _ in sample],
            "similarity": [scores["bertscore"] for _, scores in sample],
        }

    def read(self, split: str, start: int = 0, stop: int | None = None) -> Iterator[Record]:
        """Yields the records in a fixed order that is already shuffled."""
        stop = self.size(split) if stop is None else min(stop, self.size(split))
        for part in self._builder.info.splits[f"{split}[{start}:{stop}]"].file_instructions:
            file = tf.data.TFRecordDataset(part.filename, buffer_size=_READ_BYTES)
            for stored in file.skip(part.skip).take(part.take).batch(_READ_BATCH):
                yield from _records(stored)
