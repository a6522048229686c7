"""Turns a task's examples into an endless stream of batches, which can resume at any batch.

Examples come in blocks, each of which depends only on the seed and its number. Rows that fill no
batch wait for the next block. Once enough batches have been given, the rows that still wait go out
in partial batches, and the stream starts afresh. Resuming rebuilds only the blocks since then,
however long the run has been.
"""

import functools
import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from input_pipeline import buckets, workers
from paracore.errors import InputError
from paracore.runtime import packing
from paracore.runtime.batching import Batch
from paracore.training.task import Example, Position, Task

log = logging.getLogger("sowreap")

_FULL_PER_PARTIAL = 40  # There are at least this many full batches to each partial one.


class Stream:
    """A task's batches, as the trainer takes them."""

    def __init__(self, task: Task):
        self._task, self._config, self._data = task, task.config, task.data

    def _sorted(self, examples: Sequence[Example]) -> dict[int, buckets.Bucket]:
        if not examples:
            return {}
        lengths, widths = self._config.buckets, self._data.widths
        sizes = {name: int(lengths[-1] * widths.get(name, 1)) for name in examples[0]}
        fitting = [e for e in examples if all(len(e[name]) <= n for name, n in sizes.items())]
        if lost := len(examples) - len(fitting):
            log.info("left out %d of %d examples: longer than config.buckets", lost, len(examples))
        if self._data.packs:
            fitting = packing.packed(fitting, sizes)
            widths = {**widths, **{f"{name}_segments": width for name, width in widths.items()}}
        return buckets.sort(fitting, lengths, widths)

    def block(self, number: int) -> dict[int, buckets.Bucket]:
        rng = np.random.default_rng([self._config.seed, number])
        examples = self._data.train(number % self._data.blocks_per_epoch, rng)
        return self._sorted([examples[index] for index in rng.permutation(len(examples)).tolist()])

    def train(self, start: Position) -> Iterator[tuple[Position, Batch]]:
        blocks: Iterable[dict[int, buckets.Bucket]] = (
            workers.blocks_from(Stream, self._task, start.block)
            if self._config.workers > 0
            else map(self.block, itertools.count(start.block))
        )
        batcher = buckets.Batcher(self._config.batch_pieces)
        position, last_filled = Position(start.block, 0), start.block - 1
        for number, block in enumerate(blocks, start.block):
            last_filled = number if block else last_filled
            if number - last_filled >= 10 * self._data.blocks_per_epoch:
                raise InputError("no training example passes config.select and config.buckets")
            batches = batcher.add(block)
            is_last = position.batch + len(batches) >= _FULL_PER_PARTIAL * len(self._config.buckets)
            if is_last:
                batches += batcher.flush()
            for batch in batches:
                position = Position(position.block, position.batch + 1)
                if position > start:
                    yield position, batch
            if is_last:
                position = Position(number + 1, 0)

    @functools.cached_property
    def _dev(self) -> list[Batch]:
        batcher = buckets.Batcher(self._config.batch_pieces)
        return [*batcher.add(self._sorted(self._data.dev())), *batcher.flush()]

    def dev(self) -> Iterator[Batch]:
        if not self._dev:
            raise InputError("no dev example passes config.select and config.buckets")
        return iter(self._dev)
