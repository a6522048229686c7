"""Runs a function over examples of mixed lengths with few compiled shapes."""

import concurrent.futures
import contextlib
import contextvars
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import jax
import numpy as np

from paracore.errors import InputError
from paracore.runtime import devices, trace_cache

T = TypeVar("T")
Example = Mapping[str, Any]
Batch = dict[str, np.ndarray]

CHUNK = 64  # The number of inputs that go through the pipeline together.
BUCKETS = (16, 32, 64, 128, 256, 512)
_ROW_DIVISORS = (1, 4, 16)  # The divisors of a full batch's rows. Each gives a shape to compile.
_AT_ONCE = 2  # With two threads, one batch runs while another is stacked or in a small matmul.
_IDLE_SUBWORDS = 48  # The cost, in subwords, of reading all the weights, as every batch must.
_MOST_CORES = 4  # A batch grows with a CPU's cores up to this many. An accelerator counts as many.

_is_wanted = contextvars.ContextVar[Callable[[], bool]]("is_wanted", default=lambda: True)


@contextlib.contextmanager
def only_while(is_wanted: Callable[[], bool]) -> Iterator[None]:
    """Makes this thread's next batch raise `CancelledError`, once the work is no longer wanted."""
    token = _is_wanted.set(is_wanted)
    try:
        yield
    finally:
        _is_wanted.reset(token)


def chunks(items: Iterable[T], size: int | None = None) -> Iterator[list[T]]:
    """Cuts a stream into lists of `size` items, or by default of `CHUNK`."""
    waiting = iter(items)
    while chunk := list(itertools.islice(waiting, size or CHUNK)):
        yield chunk


def for_all_cores(subwords: int) -> int:
    """Returns a batch's size, given a core's share. More takes memory and gains no speed."""
    cores = os.cpu_count() if jax.default_backend() == "cpu" else None
    return subwords * min(cores or _MOST_CORES, _MOST_CORES)


def bucket_for(length: int, buckets: Sequence[int] = BUCKETS) -> int:
    for bucket in buckets:
        if length <= bucket:
            return bucket
    raise InputError(f"the text has {length} subwords; the limit is {buckets[-1]}")


def _length(value: Any) -> int:
    return len(value) if hasattr(value, "__len__") else 1


def stack(examples: Sequence[Example], rows: int, width: int) -> Batch:
    """Stacks scalars to [rows] and sequences to [rows, width, ...], padding with zeros."""
    batch = {}
    for name, first in examples[0].items():
        is_sequence = np.ndim(first) > 0
        dtype = np.float32 if np.asarray(first).dtype.kind == "f" else np.int32
        batch[name] = np.zeros((rows, width, *np.shape(first)[1:]) if is_sequence else rows, dtype)
        for row, example in enumerate(examples):
            place = (row, slice(len(example[name]))) if is_sequence else row
            batch[name][place] = example[name]
    return batch


class BatchedFunction:
    """Runs `function(weights, batch)` on every local device, given a list of examples.

    An example maps names to scalars and sequences. Results come back one per example, in order,
    still padded. Each bucket is compiled for three row counts at most: a full batch, and a quarter
    and a sixteenth of that for what is left over. A bucket's examples are batched in the order
    given. With an `identity` (see `trace_cache.parallel`), traces are kept between runs.
    `idle_rows` is the cost, in rows, of rereading the weights at each step. A full batch has
    `subwords_per_batch`, unless that makes more than `most_rows`.
    """

    def __init__(
        self,
        function: Callable[[Any, Any], Any],
        subwords_per_batch: int = 1024,
        buckets: Sequence[int] = BUCKETS,
        identity: str | None = None,
        idle_rows: float = 0,
        most_rows: int | None = None,
    ):
        self._function = (
            trace_cache.parallel(function, identity) if identity else devices.parallel(function)
        )
        self._subwords_per_batch, self._most_rows = subwords_per_batch, most_rows
        self._buckets, self._idle_rows = buckets, idle_rows

    def _sizes(self, width: int) -> list[int]:
        """Returns a bucket's row counts, less those too small to save what they cost to compile."""
        room = self._subwords_per_batch // width
        full, *parts = (max(min(room, self._most_rows or room) // n, 1) for n in _ROW_DIVISORS)
        least = max(self._idle_rows / 2, _IDLE_SUBWORDS / width)
        return [full, *(rows for rows in parts if rows >= least)]

    def _plan(self, examples: Sequence[Example]) -> Iterator[tuple[np.ndarray, int, int]]:
        """Yields the example indices, rows and width of the cheapest batches, widest first."""
        lengths = (max(map(_length, example.values())) for example in examples)
        widths = np.array([bucket_for(length, self._buckets) for length in lengths], int)
        order, count = np.argsort(-widths, kind="stable"), jax.local_device_count()
        best: dict[int, tuple[float, int]] = {}  # The least cost and first batch size, by start.
        for start, width in reversed(list(enumerate(widths[order].tolist()))):
            fixed = max(self._idle_rows * width, _IDLE_SUBWORDS)
            best[start] = min(
                (fixed + rows * width + best.get(start + rows * count, (0, 0))[0], rows * count)
                for rows in self._sizes(width)
            )
        start = 0
        while start < len(order):
            rows = best[start][1]
            yield order[start : start + rows], rows, int(widths[order[start]])
            start += rows

    def __call__(self, replicated_weights: Any, examples: Sequence[Example]) -> list[Any]:
        results: list[Any] = [None] * len(examples)
        is_wanted = _is_wanted.get()

        def run(chosen: np.ndarray, rows: int, width: int) -> None:
            if not is_wanted():
                raise concurrent.futures.CancelledError
            batch = devices.shard(stack([examples[i] for i in chosen], rows, width))
            output = devices.unshard(self._function(replicated_weights, batch))
            leaves, structure = jax.tree.flatten(output)
            for row, index in enumerate(chosen):
                results[index] = jax.tree.unflatten(structure, [leaf[row] for leaf in leaves])

        plan = list(self._plan(examples))
        pool = concurrent.futures.ThreadPoolExecutor(_AT_ONCE)
        try:
            list(pool.map(lambda batch: run(*batch), plan))
        finally:
            pool.shutdown(cancel_futures=True)
        return results
