"""What users ask for and get back."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

from paracore.errors import InputError

CHUNK = 64  # Requests that go through the pipeline together.
MAX_NUM = 50
MAX_CHARACTERS = 20_000


@dataclasses.dataclass(frozen=True)
class Request:
    """A text and its own controls.

    `order` gives each token its rank in the output, from 1. `follow` is a sentence, or a rough
    rearrangement, whose word order to take.
    """

    text: str
    _: dataclasses.KW_ONLY
    id: Any = None
    order: Sequence[int] | None = None
    follow: str | None = None

    def check(self) -> None:
        for name, text in (
            ("text", self.text),
            ("follow", "x" if self.follow is None else self.follow),
        ):
            if not isinstance(text, str):
                raise InputError(f"{name} must be a string, not {text!r}")
            if not text.strip():
                raise InputError(f"{name} is empty")
            if len(text) > MAX_CHARACTERS:
                raise InputError(
                    f"{name} has {len(text)} characters; the limit is {MAX_CHARACTERS}"
                )
            if any("\ud800" <= character <= "\udfff" for character in text):
                raise InputError(f"{name} is not valid Unicode")
        if self.order is not None and self.follow is not None:
            raise InputError("give order or follow, not both")
        if self.order is not None and not (
            isinstance(self.order, list | tuple) and all(type(rank) is int for rank in self.order)
        ):
            raise InputError(f"order must be a list of whole numbers, not {self.order!r}")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Paraphrase:
    text: str
    score: float  # The model's mean log-probability per piece.
    similarity: float  # BERTScore with the source.
    order: list[int]  # The order that the model was asked to follow.
    rules: list[str]  # SOW's rules behind that order.
    constraints: dict[str, bool] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Result:
    """`notes` says why there are fewer paraphrases than asked for; `error`, why there are none."""

    id: Any
    source: str
    paraphrases: list[Paraphrase] = dataclasses.field(default_factory=list)
    notes: list[str] = dataclasses.field(default_factory=list)
    error: str | None = None


def failure(request: Request, error: InputError) -> Result:
    return Result(id=request.id, source=str(request.text), error=str(error))


def as_requests(texts: str | Request | Iterable[str | Request], controls: Request) -> list[Request]:
    """`controls` apply to each text that has none of its own. The default id counts from 1."""
    requests = []
    for number, item in enumerate([texts] if isinstance(texts, str | Request) else texts, 1):
        request = item if isinstance(item, Request) else Request(item)
        if request.order is None and request.follow is None:
            request = dataclasses.replace(controls, text=request.text, id=request.id)
        requests.append(dataclasses.replace(request, id=number) if request.id is None else request)
    return requests
