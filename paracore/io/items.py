"""A request as a file or the server received it, with any other fields that came with it."""

import dataclasses
import difflib
import functools
import json
import math
from collections.abc import Callable, Sequence
from typing import Any

from paracore.errors import InputError, skipping_errors
from paracore.io.dialects import Dialect
from paracore.pipeline.controls import CONTROLS
from paracore.types import Request, Result, result_of

MAX_DEPTH = 100

Serve = Callable[[Sequence[Request]], list[Result]]


@dataclasses.dataclass(frozen=True)
class Header:
    """What the rows of one table have in common."""

    dialect: Dialect
    names: list[str]
    column: str  # The name of the column that has the text.
    written: list[str] | None  # The header's cells as the file holds them, if it has one.


@dataclasses.dataclass(frozen=True)
class Item:
    line: int
    request: Request
    row: dict[str, Any]  # Every field, as it was received.
    carried: dict[str, Any] = dataclasses.field(default_factory=dict)  # The unread fields.
    error: str | None = None
    written: Sequence[str] = ()  # A table row's cells as the file holds them.
    header: Header | None = None

    @classmethod
    def of(cls, line: int, request: Request, error: str | None = None) -> "Item":
        return cls(line, request, {"text": request.text}, error=error)


@functools.lru_cache(maxsize=1000)
def _near_control(key: str) -> str | None:
    return next(iter(difflib.get_close_matches(key.lower(), CONTROLS, 1, 0.83)), None)


def from_fields(line: int, fields: Any, column: str | None = None) -> Item:
    """Makes an item of a JSON object. If a `column` is named, no key is read as a control."""
    key = column or "text"
    if not isinstance(fields, dict):
        return Item.of(line, Request(json.dumps(fields)), "not a JSON object")
    read = ("id", *(() if column else CONTROLS))
    carried = {name: value for name, value in fields.items() if name not in (key, *read)}
    request = Request(fields.get(key, ""), **{name: fields.get(name) for name in read})
    errors = [] if key in fields else [f'no "{key}" among the keys {", ".join(fields)}']
    errors += [
        f"{name!r} is not a control; did you mean {meant!r}? If it is data, give --column"
        for name in carried
        if not column and (meant := _near_control(name))
    ]
    return Item(line, request, fields, carried, next(iter(errors), None))


def _finite(number: str) -> float:
    if math.isinf(value := float(number)):
        raise ValueError(f"the number {number[:30]} is too large")
    return value


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(part, levels - 1) for part in parts)


def parse_json(text: str) -> Any:
    """Parses JSON that can be written again as it came. NaN, as Pandas writes it, becomes null."""
    too_deep = f"JSON may be nested {MAX_DEPTH} levels deep at most"
    try:
        value = json.loads(text, parse_float=_finite, parse_constant=lambda _: None)
    except ValueError as error:
        raise InputError(f"not JSON: {error}") from error
    except RecursionError as error:
        raise InputError(too_deep) from error
    if _is_deeper(value, MAX_DEPTH):
        raise InputError(too_deep)
    return value


def from_json(line: int, text: str, column: str | None = None) -> Item:
    try:
        return from_fields(line, parse_json(text), column)
    except InputError as error:
        return Item.of(line, Request(text), str(error))


def numbered(item: Item, number: int) -> Item:
    """Returns the item with `number` as its id, unless it already has an id."""
    if item.request.id is not None:
        return item
    return dataclasses.replace(item, request=dataclasses.replace(item.request, id=number))


def served(items: Sequence[Item], serve: Serve) -> list[Result]:
    """Returns one result for each item, in order."""
    asked = [InputError(item.error) if item.error else item.request for item in items]
    return list(map(result_of, (item.request for item in items), skipping_errors(serve, asked)))
