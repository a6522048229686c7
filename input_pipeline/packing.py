"""Joins short examples into rows of one shape, which compiles once and holds little padding."""

from collections.abc import Iterable, Mapping, Sequence

from paracore.training.task import Example

_OPEN_ROWS = 24  # With more, rows would be fuller and examples further from their shuffled order.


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
