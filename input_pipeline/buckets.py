"""Sorts examples into length buckets, pads them with zeros, and cuts them into batches."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from paracore.runtime.batching import Batch
from paracore.training.task import Example


class Bucket(NamedTuple):
    """Examples of one padded length."""

    places: np.ndarray  # Each example's index among those that were sorted.
    rows: Batch


def _padded(rows: Sequence[Sequence[int]], width: int) -> np.ndarray:
    table = np.zeros((len(rows), width), np.int32)
    real = np.arange(width) < np.fromiter(map(len, rows), int)[:, None]
    table[real] = np.fromiter(itertools.chain.from_iterable(rows), np.int32)
    return table


def sort(
    examples: Sequence[Example], lengths: Sequence[int], widths: Mapping[str, float]
) -> dict[int, Bucket]:
    """Returns the buckets that have examples, by their lengths. Every example must fit one."""
    if not examples:
        return {}
    sizes = {name: [int(n * widths.get(name, 1)) for n in lengths] for name in examples[0]}
    needs = np.max([np.searchsorted(sizes[n], [len(e[n]) for e in examples]) for n in sizes], 0)
    found = {}
    for index in np.unique(needs):
        places = np.flatnonzero(needs == index)
        own = [examples[place] for place in places.tolist()]
        rows = {name: _padded([e[name] for e in own], sizes[name][index]) for name in sizes}
        found[lengths[index]] = Bucket(places, rows)
    return found


class Batcher:
    """Gives batches of `subwords` padded subwords. Rows that fill none wait for more."""

    def __init__(self, subwords: int):
        self._subwords = subwords
        self._waiting: dict[int, Batch] = {}

    def _rows(self, length: int) -> int:
        return max(self._subwords // length, 1)

    def add(self, buckets: Mapping[int, Bucket]) -> list[Batch]:
        """Returns the batches that are now full, in the order of their last examples."""
        full: dict[int, Batch] = {}
        for length, (places, rows) in buckets.items():
            if waiting := self._waiting.pop(length, None):
                rows = {name: np.concatenate([waiting[name], rows[name]]) for name in rows}
            total, size = len(rows[min(rows)]), self._rows(length)
            for end in range(size, total + 1, size):
                last = places[end - 1 - (total - len(places))]
                full[last] = {name: table[end - size : end] for name, table in rows.items()}
            if left := total % size:
                self._waiting[length] = {name: table[-left:] for name, table in rows.items()}
        return [full[place] for place in sorted(full)]

    def flush(self) -> Iterator[Batch]:
        """Yields the waiting rows, made up to whole batches with rows of zeros."""
        for length in sorted(self._waiting):
            yield {
                name: np.pad(table, ((0, self._rows(length) - len(table)), (0, 0)))
                for name, table in self._waiting.pop(length).items()
            }
