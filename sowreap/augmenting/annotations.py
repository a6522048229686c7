"""Recognises a field that follows its row's text word by word, and so fits no paraphrase."""

import re
from collections.abc import Mapping
from typing import Any

# A table's cell holds spans as JSON, or as Python prints them.
_WRITTEN_SPAN = re.compile(
    r"""\{(?=[^{}]*["'](?:start|begin)["']: *\d)[^{}]*["']end["']: *\d|[\[(]\d+, *\d+, *["']"""
)
_WRITTEN_ITEM = re.compile(r"""[^\s,'"\[\]]+""")
_TAG = re.compile(r"O|[BIESLU][-_]\S+")


def _holds_offsets(value: Any) -> bool:
    """Tells whether a value has spans, as `{"start": 0, "end": 4}` or as `[0, 4, "CITY"]`."""
    if isinstance(value, Mapping):
        start = value.get("start", value.get("begin"))
        is_span = isinstance(start, int) and isinstance(value.get("end"), int)
        return is_span or any(map(_holds_offsets, value.values()))
    if isinstance(value, list | tuple):
        return list(map(type, value)) == [int, int, str] or any(map(_holds_offsets, value))
    return isinstance(value, str) and bool(_WRITTEN_SPAN.search(value))


def _letters(text: str) -> list[str]:
    return re.findall(r"[^\W_]", text.casefold())


def annotation_in(value: Any, text: str) -> str | None:
    """Says what the value holds, if that is the text's offsets, tags or tokens."""
    if _holds_offsets(value):
        return "offsets"
    written = str(list(value) if isinstance(value, tuple) else value)
    items = _WRITTEN_ITEM.findall(written)
    is_list, words = written.startswith("["), len(text.split())
    if is_list and len(set(items)) < len(items) == words and all(map(str.isdigit, items)):
        return "tags"  # Numbered tags repeat, as a list of labels does not.
    if len(items) < max(1 if is_list else 2, words):
        return None
    if all(map(_TAG.fullmatch, items)):
        return "tags"
    return "tokens" if is_list and words > 1 and _letters(written) == _letters(text) else None
