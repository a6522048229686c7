"""Runs a function over examples of mixed lengths with few compiled shapes."""

import collections
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import numpy as np

from paracore import devices
from paracore.errors import InputError

Example = Mapping[str, Any]
Batch = dict[str, np.ndarray]

BUCKETS = (16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)


def bucket_for(length: int, buckets: Sequence[int] = BUCKETS) -> int:
    for bucket in buckets:
        if length <= bucket:
            return bucket
    raise InputError(f"the text has {length} subword pieces; the limit is {buckets[-1]}")


def stack(examples: Sequence[Example], rows: int, width: int) -> Batch:
    """Stacks scalars to [rows] and sequences to [rows, width], padding with zeros."""
    batch = {}
    for name, first in examples[0].items():
        is_sequence = np.ndim(first) > 0
        dtype = np.float32 if np.asarray(first).dtype.kind == "f" else np.int32
        batch[name] = np.zeros((rows, width) if is_sequence else rows, dtype)
        for row, example in enumerate(examples):
            place = (row, slice(len(example[name]))) if is_sequence else row
            batch[name][place] = example[name]
    return batch


class BatchedFunction:
    """`function(weights, batch)` on every local device, called with a list of examples.

    An example maps names to scalars and sequences. Results come back one per example, in
    order, still padded to the example's bucket. Each bucket is compiled for two row counts
    at most: full batches, and quarter batches for what is left over.
    """

    def __init__(
        self,
        function: Callable[[Any, Any], Any],
        pieces_per_batch: int = 1024,
        buckets: Sequence[int] = BUCKETS,
    ):
        self._function = devices.parallel(function)
        self._pieces_per_batch = pieces_per_batch
        self._buckets = buckets

    def __call__(self, replicated_weights: Any, examples: Sequence[Example]) -> list[Any]:
        lengths = [max(np.size(value) for value in example.values()) for example in examples]
        groups = collections.defaultdict(list)
        for index in np.argsort(lengths, kind="stable")[::-1]:
            groups[bucket_for(lengths[index], self._buckets)].append(index)

        results: list[Any] = [None] * len(examples)
        for width, waiting in groups.items():
            full = max(1, self._pieces_per_batch // width) * jax.local_device_count()
            while waiting:
                rows = full if len(waiting) > full * 3 // 4 else max(1, full // 4)
                chosen, waiting = waiting[:rows], waiting[rows:]
                batch = devices.shard(stack([examples[i] for i in chosen], rows, width))
                output = devices.unshard(self._function(replicated_weights, batch))
                leaves, structure = jax.tree.flatten(output)
                for row, index in enumerate(chosen):
                    results[index] = jax.tree.unflatten(structure, [leaf[row] for leaf in leaves])
        return results
