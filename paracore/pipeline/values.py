"""Parsers of the controls' values. Each takes a control's name and its value as users give it."""

import re
from typing import Any

from paracore.errors import InputError
from paracore.syntax.templates import Template, read_template
from paracore.text.patterns import Pattern

MAX_CHARACTERS = 20_000


def listed(value: Any) -> list[Any]:
    """Returns the value as a list: a lone item becomes a list of one, and None an empty list."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {value!r}")
    if not value.strip():
        raise InputError(f"{name} is empty")
    if len(value) > MAX_CHARACTERS:
        raise InputError(f"{name} has {len(value)} characters; the limit is {MAX_CHARACTERS}")
    if re.search("[\ud800-\udfff]", value):
        raise InputError(f"{name} is not valid Unicode")
    return value


def spans(name: str, value: Any) -> tuple[str, ...]:
    return tuple(text(f"an item of {name}", item).strip() for item in listed(value))


def patterns(name: str, value: Any) -> tuple[Pattern, ...]:
    return tuple(map(Pattern.read, spans(name, value)))


def phrases(name: str, value: Any) -> tuple[Pattern, ...]:
    """Parses patterns, and makes each run of consecutive words a pattern of its own."""
    return tuple(phrase for pattern in patterns(name, value) for phrase in pattern.phrases())


def template(name: str, value: Any) -> Template:
    return read_template(text(name, value))


def word_range(name: str, value: Any) -> tuple[int, int]:
    """Returns the fewest and the most words that a value such as 12 or "8-12" allows."""
    given = "-".join(map(str, listed(value)))
    match = re.fullmatch(r"([0-9]{1,6})(?:\.0)?(?: ?[-–] ?([0-9]{1,6}))?", given.strip())
    if not match:
        raise InputError(f"{name} must be a number of words, as in 12 or 8-12, not {value!r}")
    fewest, most = int(match[1]), int(match[2] or match[1])
    if fewest > most:
        raise InputError(f"the {name} {given} runs backwards")
    if fewest < 1:
        raise InputError(f"{name} must be at least 1 word, not {given}")
    return fewest, most


def ranks(name: str, value: Any) -> tuple[int, ...]:
    if not isinstance(value, list | tuple) or any(type(rank) is not int for rank in value):
        raise InputError(f"{name} must be a list of whole numbers, not {value!r}")
    return tuple(value)


def ranks_in(flag: str) -> list[int]:
    """Reads numbers with spaces or commas between them."""
    return [int(rank) for rank in flag.strip("[] ").replace(",", " ").split()]


def probability(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}")
    return value


def bertscore(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 1:
        raise InputError(f"{name} must be a number above 0 and up to 1, not {value!r}")
    return value
