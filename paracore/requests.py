"""What users ask for and get back."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from paracore.errors import InputError
from paracore.syntax.trees import Tree
from paracore.text.patterns import count_whole
from paracore.text.tokens import Token

CHUNK = 64  # Requests that go through the pipeline together.
MAX_NUM = 50
MAX_CHARACTERS = 20_000

Length = int | str | tuple[int, int]
Texts = str | Sequence[str]

# A request's own control from one of these groups overrides every shared control in it.
_ALTERNATIVES = ({"order", "follow"}, {"template", "exemplar"})


@dataclasses.dataclass(frozen=True)
class Request:
    """A text and its own controls. `length`, `include`, `exclude` and `protect` always hold.

    Attributes:
        order: The rank of each token in the output, from 1.
        follow: A sentence, or a rough rearrangement, whose word order to take.
        length: The words in the output: `12`, `"8-12"` or `(8, 12)`.
        include: Words, phrases or patterns, such as `"* violated * ceasefire $"`, to have.
        exclude: The same, not to have.
        protect: Spans of the text that must come back exactly.
        template: A bracketed tree of any depth, such as `"(S(PP)(,)(NP)(VP)(.))"`.
        exemplar: A sentence whose syntax to imitate.
        similarity: The wanted BERTScore with the text.
        min_quality: The least `quality` that an output may have, from 0 to 1.
    """

    text: str
    _: dataclasses.KW_ONLY
    id: Any = None
    order: Sequence[int] | None = None
    follow: str | None = None
    length: Length | None = None
    include: Texts | None = None
    exclude: Texts | None = None
    protect: Texts | None = None
    template: str | None = None
    exemplar: str | None = None
    similarity: float | None = None
    min_quality: float | None = None


CONTROLS = tuple(field.name for field in dataclasses.fields(Request))[2:]


@dataclasses.dataclass(frozen=True, kw_only=True)
class ParsedRequest(Request):
    """One sentence with its tokens. Whatever it has of a parse overrides the parser's."""

    tokens: tuple[Token, ...]
    tree: Tree | None = None
    heads: tuple[int, ...] | None = None


def controls_of(request: Request) -> dict[str, Any]:
    """The controls that are set."""
    return {name: value for name in CONTROLS if (value := getattr(request, name)) is not None}


def check_text(name: str, text: Any) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} must be a string, not {text!r}")
    if not text.strip():
        raise InputError(f"{name} is empty")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} has {len(text)} characters; the limit is {MAX_CHARACTERS}")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"{name} is not valid Unicode")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Paraphrase:
    text: str
    score: float  # The model's mean log-probability per piece.
    similarity: float  # BERTScore with the source.
    quality: float  # The judge's probability that it could stand in for the source.
    order: list[int]  # The order that REAP was asked to follow, or chose; empty from CPGN.
    rules: list[str]  # SOW's rules behind that order.
    constraints: dict[str, bool] = dataclasses.field(default_factory=dict)  # What held.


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


def listed(value: Any) -> list[Any]:
    """A lone item counts as a list of one."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def with_shared(request: Request, shared: Request, one_of_many: bool) -> Request:
    """Adds the `shared` controls that the request lacks.

    Among many texts, a shared `protect` holds for those that have the span.
    """
    own, others = controls_of(request), controls_of(shared)
    overridden = set(own).union(*(group for group in _ALTERNATIVES if group & own.keys()))
    if one_of_many and "protect" in others:
        spans, text = listed(shared.protect), str(request.text)
        others["protect"] = [s for s in spans if not isinstance(s, str) or count_whole(s, text)]
    return dataclasses.replace(request, **{n: v for n, v in others.items() if n not in overridden})


def as_requests(texts: str | Request | Iterable[str | Request], shared: Request) -> list[Request]:
    """The default id counts from 1."""
    if isinstance(texts, Mapping | bytes) or not isinstance(texts, Iterable | Request):
        raise InputError(f"give a string, a Request or a list of those, not {type(texts).__name__}")
    items = [texts] if isinstance(texts, str | Request) else list(texts)
    requests = []
    for number, item in enumerate(items, 1):
        request = item if isinstance(item, Request) else Request(item)
        request = with_shared(request, shared, one_of_many=len(items) > 1)
        requests.append(dataclasses.replace(request, id=number) if request.id is None else request)
    return requests
