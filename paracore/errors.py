"""The one exception that users are meant to see."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the place."""


def isolating_errors(
    process: Callable[[Sequence[T]], Sequence[R]], items: Sequence[T]
) -> list[R | InputError]:
    """Processes the items together, halving the batch until any bad one stands alone.

    A bad item gets its error in place of a result, and the others go on.
    """
    try:
        return list(process(items))
    except InputError as error:
        if len(items) <= 1:
            return [error] * len(items)
    half = len(items) // 2
    return isolating_errors(process, items[:half]) + isolating_errors(process, items[half:])
