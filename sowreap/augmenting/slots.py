"""Finds an example's slot values again in a paraphrase, and gives up where that is not certain."""

import re
from collections.abc import Iterable, Sequence

from paracore.text.patterns import find_whole
from sowreap.augmenting.examples import Example, Slot

_OPENING_MARKS = "\"'“‘(["
_CLOSING_MARKS = "\"'”’)],.;:!?…"

Span = tuple[int, int]


def _tagged_spans(example: Example) -> dict[Span, tuple[Slot, ...]]:
    """Returns the runs of whole words that hold slots, each with its slots measured from its start.

    Most runs are exactly one slot. But a slot may be part of a word, as the hour is in `9am`.
    """
    text = example.text
    groups: list[tuple[int, int, list[Slot]]] = []
    for slot in example.slots:
        start, end, members = slot.start, slot.end, [slot]
        while start > 0 and text[start - 1 : start + 1].isalnum():
            start -= 1
        while end < len(text) and text[end - 1 : end + 1].isalnum():
            end += 1
        if groups and start < groups[-1][1]:
            start, _, earlier = groups.pop()
            members = [*earlier, slot]
        groups.append((start, end, members))
    return {
        (start, end): tuple(slot.moved(-start) for slot in members)
        for start, end, members in groups
    }


def values_of(example: Example) -> list[str]:
    """Returns the stretches of the text that a paraphrase must keep exactly."""
    return list(dict.fromkeys(example.text[start:end] for start, end in _tagged_spans(example)))


def _places(values: Iterable[str], text: str) -> dict[str, list[Span]] | None:
    """Returns where each value stands outside any longer value, or None if two of them overlap."""
    places: dict[str, list[Span]] = {}
    taken: list[Span] = []
    for value in sorted(values, key=len, reverse=True):
        places[value] = []
        for start, end in find_whole(value, text, re.IGNORECASE):
            if any(left <= start and end <= right for left, right in taken):
                continue
            if any(left < end and start < right for left, right in taken):
                return None
            places[value].append((start, end))
            taken.append((start, end))
    return places


def _attached(text: str, span: Span) -> tuple[str, str]:
    """Returns what touches the span on each side, apart from ordinary punctuation."""
    before = re.split(r"\s", text[: span[0]])[-1]
    after = re.split(r"\s", text[span[1] :])[0]
    return before.lstrip(_OPENING_MARKS), after.rstrip(_CLOSING_MARKS)


def _gained_attachment(source: str, old: Span, text: str, new: Span) -> bool:
    sides = zip(_attached(source, old), _attached(text, new), strict=True)
    return any(now not in ("", earlier) for earlier, now in sides)


def _neighbours(text: str, span: Span) -> tuple[str, str]:
    before = re.findall(r"\w+", text[: span[0]].lower())
    after = re.findall(r"\w+", text[span[1] :].lower())
    return "".join(before[-1:]), "".join(after[:1])


def _in_source_order(
    source: str, olds: Sequence[Span], text: str, news: Sequence[Span]
) -> list[Span] | None:
    """Tells the occurrences of one value apart by the words on both sides of each."""
    wanted = [_neighbours(source, span) for span in olds]
    found = {_neighbours(text, span): span for span in news}
    if len(found) < len(news) or set(wanted) != set(found):
        return None
    return [found[neighbours] for neighbours in wanted]


def find_again(example: Example, text: str) -> tuple[Slot, ...] | None:
    """Returns the example's slots at their places in `text`, or None if any is in doubt."""
    source, tagged = example.text, _tagged_spans(example)
    values = {value.lower(): value for value in values_of(example)}.values()
    old_places, new_places = _places(values, source), _places(values, text)
    if old_places is None or new_places is None:
        return None
    slots: list[Slot] = []
    for value, olds in old_places.items():
        if len(new_places[value]) != len(olds):
            return None
        news: list[Span] | None = new_places[value]
        if len({tagged.get(span) for span in olds}) > 1:
            news = _in_source_order(source, olds, text, new_places[value])
        if news is None:
            return None
        for old, new in zip(olds, news, strict=True):
            if old not in tagged:
                continue
            is_exact = source[slice(*old)] == text[slice(*new)]
            if not is_exact or _gained_attachment(source, old, text, new):
                return None
            slots += [slot.moved(new[0]) for slot in tagged[old]]
    if len(slots) != len(example.slots):
        return None
    return tuple(sorted(slots, key=lambda slot: slot.start))
