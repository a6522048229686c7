"""Joins short examples into rows of one shape, which compiles once and holds little padding."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from paracore.runtime import batching
from paracore.runtime.batching import Example

_OPEN_ROWS = 24  # With more, rows would be fuller and examples further from their shuffled order.
_WIDTH = 96  # For inference. Wider rows are fuller, but their attention costs more.


def _joined(row: Sequence[Example]) -> Example:
    joined = {}
    for name in row[0]:
        joined[name] = [value for example in row for value in example[name]]
        joined[f"{name}_segments"] = [n for n, example in enumerate(row, 1) for _ in example[name]]
    return joined


def packed(examples: Iterable[Example], sizes: Mapping[str, int]) -> list[Example]:
    """Puts each example in the first recent row with room for it, or else in a new row.

    Each feature NAME gains NAME_segments, which tells which of the row's examples a value is from.
    """
    rows: list[list[Example]] = []
    for example in examples:
        for row in rows[-_OPEN_ROWS:]:
            if all(sum(len(e[name]) for e in (*row, example)) <= n for name, n in sizes.items()):
                row.append(example)
                break
        else:
            rows.append([example])
    return [_joined(row) for row in rows]


class PackedFunction:
    """Runs a network with relative positions, which gives a result for each subword of `ids`.

    The network must keep each subword's attention within its own one of `ids_segments`.
    """

    def __init__(self, function: Callable[[Any, Any], Any], longest: int, identity: str):
        buckets = (_WIDTH, 160, 256, 384, longest)  # A longer example has a wider row to itself.
        size = batching.for_all_cores(2 * _WIDTH)
        self._run = batching.BatchedFunction(function, size, buckets, identity)

    def __call__(self, replicated_weights: Any, examples: Sequence[Example]) -> list[np.ndarray]:
        """Returns each example's results, without padding. Its features must be of one length."""
        numbered = ({**e, "number": [n] * len(e["ids"])} for n, e in enumerate(examples))
        rows = packed(numbered, {"ids": _WIDTH})
        inputs = [{name: row[name] for name in (*examples[0], "ids_segments")} for row in rows]
        found = {
            number: results[np.flatnonzero(np.equal(row["number"], number))]
            for row, results in zip(rows, self._run(replicated_weights, inputs), strict=True)
            for number in set(row["number"])
        }
        return [found[number] for number in range(len(examples))]
