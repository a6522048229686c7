"""Examples to length-bucketed batches with tf.data, resumable at any batch.

The training stream is a sequence of blocks. A block's examples depend only on the seed and its
number, so resuming rebuilds one block, however long the run has been.
"""

import abc
import functools
import itertools
import logging
import types
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from ml_collections import ConfigDict

from input_pipeline import packing, workers
from input_pipeline.tensorflow_setup import tf
from paracore.batching import Batch
from paracore.errors import InputError
from paracore.training.task import Position, Task

log = logging.getLogger("sowreap")

Example = packing.Example


def bucketed(
    examples: Sequence[Example], buckets: Sequence[int], pieces: int, widths: Mapping[str, float]
) -> Iterator[Batch]:
    """Batches of one shape per bucket, padded with zeros. Examples that fit none are left out.

    A feature is padded to its bucket's length times its entry in `widths`, by default 1.
    """
    names = list(examples[0]) if examples else []
    sizes = {name: np.array([int(b * widths.get(name, 1)) for b in buckets]) for name in names}
    needs = [np.searchsorted(sizes[n], [len(example[n]) for example in examples]) for n in names]
    bucket = np.max(needs, axis=0) if examples else np.zeros(0, int)
    kept = [example for example, b in zip(examples, bucket, strict=True) if b < len(buckets)]
    if not kept:
        return
    rows = np.maximum(pieces // np.array(buckets), 1)
    columns = {
        name: tf.RaggedTensor.from_row_lengths(
            np.fromiter(itertools.chain.from_iterable(e[name] for e in kept), np.int32),
            [len(example[name]) for example in kept],
        )
        for name in names
    }

    def pad(key: tf.Tensor, window: tf.data.Dataset) -> tf.data.Dataset:
        shapes = {name: tf.gather(sizes[name], [key]) for name in names}
        return window.padded_batch(tf.gather(rows, key), ([], shapes))

    dataset = (
        tf.data.Dataset.from_tensor_slices((bucket[bucket < len(buckets)], columns))
        .map(lambda key, example: (key, example))  # Rows of ragged tensors become plain ones.
        .group_by_window(lambda key, _: key, pad, window_size_func=lambda k: tf.gather(rows, k))
        .prefetch(4)
    )
    for keys, batch in dataset.as_numpy_iterator():
        missing = rows[keys[0]] - len(keys)
        yield {name: np.pad(value, ((0, missing), (0, 0))) for name, value in batch.items()}


class StreamTask(Task):
    """A task that gives its data as examples: sequences of integers, by name."""

    widths: Mapping[str, float] = types.MappingProxyType({})
    blocks_per_epoch = 1
    packs = False  # Whether a row holds several examples.

    def __init__(self, config: ConfigDict):
        self.config = config

    @abc.abstractmethod
    def train_examples(self, block: int, rng: np.random.Generator) -> list[Example]:
        """The examples of a block under `blocks_per_epoch`; `rng` differs in each epoch."""

    @abc.abstractmethod
    def dev_examples(self) -> list[Example]: ...

    def _batches(self, examples: Sequence[Example]) -> Iterator[Batch]:
        buckets, widths, names = self.config.buckets, self.widths, examples[0] if examples else ()
        sizes = {name: int(buckets[-1] * widths.get(name, 1)) for name in names}
        fitting = [e for e in examples if all(len(e[name]) <= n for name, n in sizes.items())]
        if len(fitting) < len(examples):
            log.info(
                "left out %d of %d examples, which are longer than config.buckets allows",
                len(examples) - len(fitting),
                len(examples),
            )
        if self.packs:
            fitting = packing.packed(fitting, sizes)
            widths = {**widths, **{f"{name}_segments": width for name, width in widths.items()}}
        return bucketed(fitting, buckets, self.config.batch_pieces, widths)

    def block_batches(self, block: int) -> Iterator[Batch]:
        rng = np.random.default_rng([self.config.seed, block])
        examples = self.train_examples(block % self.blocks_per_epoch, rng)
        return self._batches([examples[index] for index in rng.permutation(len(examples))])

    def train_batches(self, start: Position) -> Iterator[tuple[Position, Batch]]:
        last_filled = start.block - 1
        blocks: Iterable[Iterable[Batch]] = (
            workers.blocks_from(self, start.block)
            if self.config.workers > 0
            else map(self.block_batches, itertools.count(start.block))
        )
        for block, batches in enumerate(blocks, start.block):
            for done, batch in enumerate(batches, 1):
                last_filled = block
                if (block, done) > start:
                    yield Position(block, done), batch
            if block - last_filled >= 10 * self.blocks_per_epoch:
                raise InputError("no training example passes config.select and config.buckets")

    @functools.cached_property
    def _dev_batches(self) -> list[Batch]:
        return list(self._batches(self.dev_examples()))

    def dev_batches(self) -> Iterator[Batch]:
        if not self._dev_batches:
            raise InputError("no dev example passes config.select and config.buckets")
        return iter(self._dev_batches)
