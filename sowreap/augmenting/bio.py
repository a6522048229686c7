"""Turns tagged tokens into text with slots, and back. The tags may be BIO, IOB1, BIOES or BILOU."""

import dataclasses
import re
from collections.abc import Iterator, Sequence

from sowreap.augmenting.examples import Addition, Example, Slot
from sowreap.augmenting.tokenising import Tokenising

OUTSIDE = "O"
TAG = re.compile(r"O|[BIESLU](?:[-_]\S+)?")


def _runs(tags: Sequence[str]) -> Iterator[range]:
    """Yields the positions of the tokens of each slot."""
    start = 0
    for end, (tag, following) in enumerate(zip(tags, [*tags[1:], OUTSIDE], strict=True), 1):
        if tag[0] in "BI" and following[0] in "IEL" and tag[2:] == following[2:]:
            continue
        if tag != OUTSIDE:
            yield range(start, end)
        start = end


def _fault(tokens: Sequence[str], tags: Sequence[str]) -> str | None:
    if len(tokens) != len(tags):
        return f"it has {len(tokens)} tokens, but {len(tags)} tags"
    if not tokens:
        return "it has no tokens"
    wrong = [tag for tag in tags if not TAG.fullmatch(tag)]
    return f"{wrong[0]!r} is not a tag such as O, B-city or I-city" if wrong else None


def with_tokens(
    example: Example, tokens: Sequence[str], tags: Sequence[str], tokenising: Tokenising
) -> Example:
    """Returns the example with the text and the slots that the tagged tokens stand for."""
    if error := _fault(tokens, tags):
        return dataclasses.replace(example, text=" ".join(tokens), error=error)
    text, starts = "", []
    for index, (token, tag) in enumerate(zip(tokens, tags, strict=True)):
        if index:
            text += tokenising.gap_between(tokens[index - 1], token) if tag == OUTSIDE else " "
        starts.append(len(text))
        text += token
    slots = tuple(
        Slot(starts[run[0]], starts[run[-1]] + len(tokens[run[-1]]), " ".join(tags[i] for i in run))
        for run in _runs(tags)
    )
    return dataclasses.replace(example, text=text, slots=slots)


def tagged(
    example: Example, addition: Addition, tokenising: Tokenising
) -> tuple[list[str], list[str]] | None:
    """Returns a new row's tokens and tags, or None if they would not read back as its slots."""
    text, original = addition.text, example.text.split()
    tokens: list[str] = []
    tags: list[str] = []
    done = 0
    for slot in (*addition.slots, Slot(len(text), len(text), "")):
        words = tokenising.split(text[done : slot.start], original)
        if words is None:
            return None
        tokens += [*words, *text[slot.start : slot.end].split()]
        tags += [*[OUTSIDE] * len(words), *slot.tag.split()]
        done = slot.end
    if _fault(tokens, tags):
        return None
    # Where a slot may open with I, as in IOB1, two slots that have come together read as one.
    return (tokens, tags) if len(list(_runs(tags))) == len(addition.slots) else None
