"""Turns examples into length-bucketed batches with tf.data, and can resume at any batch.

The training stream is a sequence of blocks. A block's examples depend only on the seed and its
number, so resuming rebuilds one block, however long the run has been.
"""

import functools
import itertools
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from input_pipeline import packing, workers
from input_pipeline.tensorflow_setup import tf
from paracore.errors import InputError
from paracore.runtime.batching import Batch
from paracore.training.task import Example, Position, Task

log = logging.getLogger("sowreap")


def bucketed(
    examples: Sequence[Example], buckets: Sequence[int], subwords: int, widths: Mapping[str, float]
) -> Iterator[Batch]:
    """Yields batches of one shape per bucket, padded with zeros. Every example must fit one."""
    if not examples:
        return
    names = list(examples[0])
    sizes = {name: np.array([int(b * widths.get(name, 1)) for b in buckets]) for name in names}
    needs = [np.searchsorted(sizes[n], [len(example[n]) for example in examples]) for n in names]
    rows = np.maximum(subwords // np.array(buckets), 1)
    columns = {
        name: tf.RaggedTensor.from_row_lengths(
            np.fromiter(itertools.chain.from_iterable(e[name] for e in examples), np.int32),
            [len(example[name]) for example in examples],
        )
        for name in names
    }

    def pad(key: tf.Tensor, window: tf.data.Dataset) -> tf.data.Dataset:
        shapes = {name: tf.gather(sizes[name], [key]) for name in names}
        return window.padded_batch(tf.gather(rows, key), ([], shapes))

    dataset = (
        tf.data.Dataset.from_tensor_slices((np.max(needs, axis=0), columns))
        .map(lambda key, example: (key, example))  # Rows of ragged tensors become plain ones.
        .group_by_window(lambda key, _: key, pad, window_size_func=lambda k: tf.gather(rows, k))
        .prefetch(4)
    )
    for keys, batch in dataset.as_numpy_iterator():
        missing = rows[keys[0]] - len(keys)
        yield {name: np.pad(value, ((0, missing), (0, 0))) for name, value in batch.items()}


class Stream:
    """A task's batches, as the trainer takes them."""

    def __init__(self, task: Task):
        self._task, self._config, self._data = task, task.config, task.data

    def _batches(self, examples: Sequence[Example]) -> Iterator[Batch]:
        if not examples:
            return iter(())
        buckets, widths = self._config.buckets, self._data.widths
        sizes = {name: int(buckets[-1] * widths.get(name, 1)) for name in examples[0]}
        fitting = [e for e in examples if all(len(e[name]) <= n for name, n in sizes.items())]
        if lost := len(examples) - len(fitting):
            log.info("left out %d of %d examples: longer than config.buckets", lost, len(examples))
        if self._data.packs:
            fitting = packing.packed(fitting, sizes)
            widths = {**widths, **{f"{name}_segments": width for name, width in widths.items()}}
        return bucketed(fitting, buckets, self._config.batch_pieces, widths)

    def block(self, number: int) -> Iterator[Batch]:
        rng = np.random.default_rng([self._config.seed, number])
        examples = self._data.train(number % self._data.blocks_per_epoch, rng)
        return self._batches([examples[index] for index in rng.permutation(len(examples))])

    def train(self, start: Position) -> Iterator[tuple[Position, Batch]]:
        last_filled = start.block - 1
        blocks: Iterable[Iterable[Batch]] = (
            workers.blocks_from(Stream, self._task, start.block)
            if self._config.workers > 0
            else map(self.block, itertools.count(start.block))
        )
        for block, batches in enumerate(blocks, start.block):
            for done, batch in enumerate(batches, 1):
                last_filled = block
                if (block, done) > start:
                    yield Position(block, done), batch
            if block - last_filled >= 10 * self._data.blocks_per_epoch:
                raise InputError("no training example passes config.select and config.buckets")

    @functools.cached_property
    def _dev(self) -> list[Batch]:
        return list(self._batches(self._data.dev()))

    def dev(self) -> Iterator[Batch]:
        if not self._dev:
            raise InputError("no dev example passes config.select and config.buckets")
        return iter(self._dev)
