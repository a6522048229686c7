"""Step 1: reads a request's controls, and refuses those that no output could obey."""

import collections
import dataclasses
import itertools
import re
from collections.abc import Iterable, Mapping
from typing import Any

from paracore.errors import InputError
from paracore.pipeline import values
from paracore.pipeline.controls import CONTROLS, Control, Controls, enforced
from paracore.text.patterns import Pattern, count_whole, words_in
from paracore.text.tokens import VERBATIM
from paracore.types import Request

MAX_PATTERN_WORDS = 200  # The most words in one request's include, exclude and protect together.

Checked = tuple[Request, Controls]


def given_controls(request: Request) -> dict[str, Any]:
    """Returns the controls that are set, as the user gave them."""
    return {name: value for name in CONTROLS if (value := getattr(request, name)) is not None}


def with_shared(request: Request, shared: Mapping[str, Any], one_of_many: bool) -> Request:
    """Adds each `shared` control, unless the request sets it or another control of its group.

    Among many texts, a shared `protect` span applies only to the texts that contain it.
    """
    taken = {CONTROLS[name].group or name for name in given_controls(request)}
    added = {name: x for name, x in shared.items() if (CONTROLS[name].group or name) not in taken}
    if one_of_many and added.get("protect"):
        spans, text = values.listed(added["protect"]), str(request.text)
        added["protect"] = [s for s in spans if not isinstance(s, str) or count_whole(s, text)]
    return dataclasses.replace(request, **added)


def as_requests(
    texts: str | Request | Iterable[str | Request], shared: Mapping[str, Any]
) -> list[Request]:
    """Makes a request of each text. One that has no id gets its position, counted from 1."""
    if isinstance(texts, Mapping | bytes) or not isinstance(texts, Iterable | Request):
        raise InputError(f"give a string, a Request or a list of those, not {type(texts).__name__}")
    items = [texts] if isinstance(texts, str | Request) else list(texts)
    requests = []
    for number, item in enumerate(items, 1):
        request = item if isinstance(item, Request) else Request(item)
        request = with_shared(request, shared, one_of_many=len(items) > 1)
        requests.append(dataclasses.replace(request, id=number) if request.id is None else request)
    return requests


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


def _words_needed(texts: Iterable[str]) -> int:
    """Patterns may share words, so each word counts as often as any one pattern needs it."""
    needed: collections.Counter[tuple[str, ...]] = collections.Counter()
    for text in texts:
        chunks = (tuple(words_in(chunk)) for chunk in text.lower().replace("*", " ").split())
        needed |= collections.Counter(filter(None, chunks))
    return needed.total()


def fewest_words(controls: Controls, sentence: str) -> int:
    """Returns the least length that leaves room for the words that a sentence must have."""
    hard = enforced(controls)
    required = [" ".join(pattern.as_typed().words) for pattern in hard.include]
    return max(_words_needed([*required, *(s for s in hard.protect if s in sentence)]), 1)


def _check_patterns(given: Mapping[str, Any], controls: Controls) -> None:
    include, exclude, protect = (
        values.listed(given.get(name)) for name in ("include", "exclude", "protect")
    )
    if (size := len(words_in(" ".join(include + exclude + protect)))) > MAX_PATTERN_WORDS:
        raise InputError(
            f"include, exclude and protect have {size} words; the limit is {MAX_PATTERN_WORDS}"
        )
    hard = enforced(controls)
    required = {f"include {text!r}": p for text, p in zip(include, hard.include, strict=True)}
    spans = {f"protect {span!r}": Pattern.of_parts([span]) for span in protect}
    _check_bans(required | spans, hard.exclude)
    _check_anchors(required)
    _check_whole_sentences(required, hard.length)
    if hard.length and (needed := _words_needed(include + protect)) > hard.length[1]:
        raise InputError(f"{needed} words are required, but length allows only {hard.length[1]}")


def _are_rivals(a: Control, b: Control) -> bool:
    share_no_model = bool(a.models) and not any(map(b.is_served_by, a.models))
    return share_no_model or (a.group is not None and a.group == b.group)


def parse_controls(given: Mapping[str, Any]) -> Controls:
    """Parses the controls, with every check that needs no text. An empty list counts as unset."""
    for a, b in itertools.combinations(given, 2):
        if _are_rivals(CONTROLS[a], CONTROLS[b]):
            raise InputError(f"give {a} or {b}, not both")
    parsed = {name: CONTROLS[name].parse(name, value) for name, value in given.items()}
    controls = {
        name: value for name, value in parsed.items() if value or not CONTROLS[name].is_list
    }
    _check_patterns(given, controls)
    return controls


def checked(request: Request) -> Checked:
    values.text("text", request.text)
    controls = parse_controls(given_controls(request))
    for span in controls.get("protect", ()):
        if not count_whole(span, request.text):
            fault = "cuts a word of" if span in request.text else "is not in"
            raise InputError(f"protect names {span!r}, which {fault} the text")
    if "exclude" in controls:
        spans = re.findall(VERBATIM, request.text)
        kept = {f"the text's {span!r}": Pattern.of_parts([span]) for span in spans}
        _check_bans(kept, controls["exclude"])
    return request, controls
