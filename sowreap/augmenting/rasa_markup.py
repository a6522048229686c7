"""Reads and writes the entity annotations inside one of Rasa's examples."""

import re
from collections.abc import Sequence

from sowreap.augmenting.examples import Slot

# After `[text]` comes `(entity)`, `(entity:value)`, a JSON object or a list of such objects.
_OBJECT = r'\{(?:"(?:[^"\\]|\\.)*"|[^"{}])*\}'
_ANNOTATED = re.compile(rf"\[([^\[\]]+)\](\([^)]+\)|{_OBJECT}|\[(?:\s*{_OBJECT}\s*,?)+\])")


def parsed(written: str) -> tuple[str, tuple[Slot, ...]]:
    """Returns the plain text, and a slot for each annotation."""
    text, slots, done = "", [], 0
    for match in _ANNOTATED.finditer(written):
        text += written[done : match.start()]
        slots.append(Slot(len(text), len(text) + len(match[1]), match[2]))
        text, done = text + match[1], match.end()
    return text + written[done:], tuple(slots)


def annotated(text: str, slots: Sequence[Slot]) -> str:
    for slot in reversed(slots):
        text = f"{text[: slot.start]}[{text[slot.start : slot.end]}]{slot.tag}{text[slot.end :]}"
    return text
