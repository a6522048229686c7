"""Reads a request's controls, and refuses those that no output could obey."""

import collections
import dataclasses
import itertools
import re
from typing import Any

from paracore.decoding.demands import Demands
from paracore.errors import InputError
from paracore.requests import Request, check_text, listed
from paracore.syntax.parser import MAX_TOKENS
from paracore.syntax.templates import Template, read_template
from paracore.text.patterns import Pattern, count_whole, words_in
from paracore.text.tokens import VERBATIM

MAX_PATTERN_WORDS = 200  # In one request.
_RIVALS = (
    ("order", "follow"),
    ("template", "exemplar"),
    *itertools.product(("order", "follow"), ("template", "exemplar", "similarity")),
)


@dataclasses.dataclass(frozen=True)
class Controls:
    """The parts of a request that needed reading."""

    demands: Demands
    template: Template | None


def _length(value: Any) -> tuple[int, int] | None:
    if value is None:
        return None
    text = "-".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    match = re.fullmatch(r"([0-9]{1,6})(?:\.0)?(?: ?[-–] ?([0-9]{1,6}))?", text.strip())
    if not match:
        raise InputError(f"length must be a number of words, as in 12 or 8-12, not {value!r}")
    fewest, most = int(match[1]), int(match[2] or match[1])
    if fewest > most:
        raise InputError(f"the length {text} runs backwards")
    if not 1 <= fewest <= MAX_TOKENS:
        raise InputError(f"length must be from 1 to {MAX_TOKENS} words, not {text}")
    return fewest, most


def _texts(name: str, value: Any) -> list[str]:
    for item in listed(value):
        check_text(f"an item of {name}", item)
    return listed(value)


def _check_bans(required: dict[str, Pattern], banned: tuple[Pattern, ...]) -> None:
    for (name, pattern), phrase in itertools.product(required.items(), banned):
        if any(map(phrase.matches, pattern.runs)):
            raise InputError(f"{str(phrase)!r} is both banned by exclude and required by {name}")


def _check_anchors(patterns: dict[str, Pattern]) -> None:
    for (name, a), (other, b) in itertools.combinations(patterns.items(), 2):
        openings = zip(a.runs[0], b.runs[0], strict=False) if a.opens and b.opens else ()
        ends = (
            zip(a.runs[-1][::-1], b.runs[-1][::-1], strict=False) if a.closes and b.closes else ()
        )
        for verb, pairs in (("open", openings), ("end", ends)):
            if any(ours.lower() != theirs.lower() for ours, theirs in pairs):
                raise InputError(f"{name} and {other} cannot both {verb} the sentence")


def _check_whole_sentences(patterns: dict[str, Pattern], length: tuple[int, int] | None) -> None:
    for name, whole in patterns.items():
        if whole.opens and whole.closes and len(whole.runs) == 1:
            too_short = length is not None and len(whole.words) < length[0]
            if too_short or not all(other.matches(whole.words) for other in patterns.values()):
                raise InputError(
                    f"{name} is the whole sentence, which leaves no room for the other controls; "
                    "put * where more words may come"
                )


def _check_room(texts: list[str], most: int) -> None:
    """Patterns may share words, so each word counts as often as the one that needs it most."""
    needed: collections.Counter[tuple[str, ...]] = collections.Counter()
    for text in texts:
        chunks = (tuple(words_in(chunk)) for chunk in text.lower().replace("*", " ").split())
        needed |= collections.Counter(filter(None, chunks))
    if needed.total() > most:
        raise InputError(f"{needed.total()} words are required, but length allows only {most}")


def _demands(request: Request) -> Demands:
    include, exclude, protect = (
        _texts(name, getattr(request, name)) for name in ("include", "exclude", "protect")
    )
    if (size := len(words_in(" ".join(include + exclude + protect)))) > MAX_PATTERN_WORDS:
        raise InputError(
            f"include, exclude and protect have {size} words; the limit is {MAX_PATTERN_WORDS}"
        )
    length = _length(request.length)
    required = {f"include {text!r}": Pattern.read(text) for text in include}
    spans = {f"protect {span!r}": Pattern.of_parts([span]) for span in protect}
    banned = tuple(phrase for text in exclude for phrase in Pattern.read(text).phrases())
    _check_bans(required | spans, banned)
    _check_anchors(required)
    _check_whole_sentences(required, length)
    if length:
        _check_room(include + protect, length[1])
    return Demands(length, tuple(required.values()), banned, tuple(s.strip() for s in protect))


def read_controls(request: Request) -> Controls:
    """Checks all that can be checked without the request's text."""
    for a, b in _RIVALS:
        if getattr(request, a) is not None and getattr(request, b) is not None:
            raise InputError(f"give {a} or {b}, not both")
    for name in ("follow", "template", "exemplar"):
        if getattr(request, name) is not None:
            check_text(name, getattr(request, name))
    order, similarity = request.order, request.similarity
    if order is not None and not (
        isinstance(order, list | tuple) and all(type(rank) is int for rank in order)
    ):
        raise InputError(f"order must be a list of whole numbers, not {order!r}")
    if similarity is not None and not (
        isinstance(similarity, int | float) and similarity is not True and 0 < similarity <= 1
    ):
        raise InputError(f"similarity must be a number above 0 and up to 1, not {similarity!r}")
    least = request.min_quality
    if least is not None and (
        isinstance(least, bool) or not isinstance(least, int | float) or not 0 <= least <= 1
    ):
        raise InputError(f"min_quality must be a number from 0 to 1, not {least!r}")
    template = None if request.template is None else read_template(request.template)
    return Controls(_demands(request), template)


def checked(request: Request) -> Controls:
    """Checks the whole request."""
    check_text("text", request.text)
    controls = read_controls(request)
    for span in controls.demands.protect:
        if not count_whole(span, request.text):
            fault = "cuts a word of" if span in request.text else "is not in"
            raise InputError(f"protect names {span!r}, which {fault} the text")
    spans = re.findall(VERBATIM, request.text) if controls.demands.exclude else []
    kept = {f"the text's {span!r}": Pattern.of_parts([span]) for span in spans}
    _check_bans(kept, controls.demands.exclude)
    return controls
