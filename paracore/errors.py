"""The one exception that users are meant to see, and helpers that confine it to a bad item."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the place."""


def attempt(function: Callable[[T], R], item: T) -> R | InputError:
    """Returns the function's result, or the error that it raised."""
    try:
        return function(item)
    except InputError as error:
        return error


def skipping_errors(
    process: Callable[[list[T]], Sequence[R | InputError]], items: Sequence[T | InputError]
) -> list[R | InputError]:
    """Processes the items that are not errors together, and leaves each error in its place."""
    results = iter(process([item for item in items if not isinstance(item, InputError)]))
    return [item if isinstance(item, InputError) else next(results) for item in items]


def isolating_errors(
    process: Callable[[Sequence[T]], Sequence[R]], items: Sequence[T]
) -> list[R | InputError]:
    """Processes items together, halving a failed batch so only bad items get errors as results."""
    outcome = attempt(process, items)
    if not isinstance(outcome, InputError):
        return list(outcome)
    if len(items) <= 1:
        return [outcome] * len(items)
    half = len(items) // 2
    return isolating_errors(process, items[:half]) + isolating_errors(process, items[half:])
