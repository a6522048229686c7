"""The stored format of prepared records: a TFDS dataset, a vocabulary and a manifest.

TensorFlow is imported only to read a dataset, so that a task can train from arrays without it.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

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
PER_TOKEN = ("starts", "ends", "spaces", "heads", "links", "order", "phrasal_order")
_SIDE_FIELDS = [
    f"{side}/{n}" for side in ("source", "target") for n in ("text", "tree", *PER_TOKEN)
]

Fields = Callable[[str], Sequence[Any]]  # Gives the values of a record's field, by its name.


def keyed(record: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Returns a key and the record, in the form that TFDS takes."""
    for name, columns in (("phrases", 4), ("rules", 12)):
        record[name] = np.array(record[name], np.int32).reshape(-1, columns)
    return f"{record['corpus']}:{record['line']}", record


def _builder(folder: Path, version: int = RECORDS_VERSION) -> Any:
    from input_pipeline.tensorflow_setup import tfds

    return tfds.builder_from_directory(str(folder / "pairs" / f"{version}.0.0"))


def sizes(folder: Path) -> dict[str, int]:
    splits = _builder(folder).info.splits
    return {split: splits[split].num_examples for split in SPLITS}


class Side:
    """One sentence of a record. Its orders follow the other sentence."""

    def __init__(self, fields: Fields, name: str):
        self._fields, self._name = fields, name
        self.text = self._text("text")

    def _text(self, field: str) -> str:
        return self._fields(f"{self._name}/{field}")[0]

    def _numbers(self, field: str) -> list[int]:
        return list(self._fields(f"{self._name}/{field}"))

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
    """A stored pair. A task uses few of its fields, so each is decoded only when asked for."""

    def __init__(self, fields: Fields, corpus: str, scores: dict[str, float]):
        self._fields, self.corpus, self.scores = fields, corpus, scores

    def as_json(self, with_rules: bool) -> dict[str, Any]:
        fields = {name: self._fields(name) for name in ("group", "reversible", *_SIDE_FIELDS)}
        fields |= {n: self._fields(n) if with_rules else [] for n in ("rules", "rule_scores")}
        return {"fields": fields, "corpus": self.corpus, "scores": self.scores}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Record":
        return cls(stored["fields"].__getitem__, stored["corpus"], stored["scores"])

    @property
    def group(self) -> str:
        return self._fields("group")[0]

    @functools.cached_property
    def reversible(self) -> bool:
        return bool(self._fields("reversible")[0])

    @functools.cached_property
    def source(self) -> Side:
        return Side(self._fields, "source")

    @functools.cached_property
    def target(self) -> Side:
        return Side(self._fields, "target")

    def sides(self, reverse: bool) -> tuple[Side, Side]:
        return (self.target, self.source) if reverse else (self.source, self.target)

    def rules(self) -> Iterator[phrases.Rule]:
        rows = np.reshape(self._fields("rules"), (-1, 12)).tolist()
        for row, score in zip(rows, self._fields("rule_scores"), strict=True):
            spans = list(zip(row[::2], row[1::2], strict=True))
            yield phrases.Rule(
                phrases.Abstraction(*spans[:3]), phrases.Abstraction(*spans[3:]), score
            )


def _field(example: Any, name: str) -> Sequence[Any]:
    """Returns the values of a feature of a `tf.train.Example`."""
    feature = example.features.feature[name]
    if feature.HasField("bytes_list"):
        return [value.decode() for value in feature.bytes_list.value]
    return feature.int64_list.value[:] or feature.float_list.value[:]


class Chunk(NamedTuple):
    """Consecutive records. Few may be selected, so only their corpora and scores are decoded."""

    stored: Sequence[bytes]
    corpora: np.ndarray  # The names, in UTF-8.
    scores: np.ndarray  # A row for each record, and a column for each of `SCORES`.
    decode: Callable[[bytes], Any]

    def record(self, index: int) -> Record:
        fields = functools.partial(_field, self.decode(self.stored[index]))
        scores = dict(zip(SCORES, self.scores[index].tolist(), strict=True))
        return Record(fields, self.corpora[index].decode(), scores)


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

    def chunks(self, split: str, start: int = 0, stop: int | None = None) -> Iterator[Chunk]:
        """Yields the records in a fixed order that is already shuffled."""
        from input_pipeline.tensorflow_setup import tf

        scores = {f"scores/{name}": tf.io.FixedLenFeature((), tf.float32) for name in SCORES}
        wanted = scores | {"corpus": tf.io.FixedLenFeature((), tf.string)}
        stop = self.size(split) if stop is None else min(stop, self.size(split))
        for part in self._builder.info.splits[f"{split}[{start}:{stop}]"].file_instructions:
            file = tf.data.TFRecordDataset(part.filename, buffer_size=_READ_BYTES)
            for stored in file.skip(part.skip).take(part.take).batch(_READ_BATCH):
                found = tf.io.parse_example(stored, wanted)
                table = np.stack([found[name] for name in scores], 1).astype(float)
                corpora = found["corpus"].numpy()
                yield Chunk(stored.numpy(), corpora, table, tf.train.Example.FromString)

    def read(self, split: str, start: int = 0, stop: int | None = None) -> Iterator[Record]:
        for chunk in self.chunks(split, start, stop):
            yield from map(chunk.record, range(len(chunk.stored)))
