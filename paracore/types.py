"""The requests and options that users pass in, and the results that they get back."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from paracore.errors import InputError

MAX_NUM = 50


@dataclasses.dataclass(frozen=True)
class Request:
    """A text and its controls. `length`, `include`, `exclude` and `protect` are hard controls.

    Attributes:
        order: The rank of each token in the output, from 1.
        follow: A sentence, or a rough rearrangement, whose word order the output follows.
        length: The number of words in the output: `12`, `"8-12"` or `(8, 12)`.
        include: Required words, phrases or patterns, such as `"* violated * ceasefire $"`.
        exclude: Words, phrases or patterns that the output must not contain.
        protect: Spans of the text that the output must keep exactly.
        template: A bracketed tree of any depth, such as `"(S(PP)(,)(NP)(VP)(.))"`.
        exemplar: A sentence whose syntax the output imitates.
        similarity: The target BERTScore between the output and the text.
        strength: How much to change: `light`, `medium` (the default) or `strong`.
        min_quality: The least `quality` that an output may have, from 0 to 1.
    """

    text: str
    _: dataclasses.KW_ONLY
    id: Any = None
    order: Sequence[int] | None = None
    follow: str | None = None
    length: int | str | tuple[int, int] | None = None
    include: str | Sequence[str] | None = None
    exclude: str | Sequence[str] | None = None
    protect: str | Sequence[str] | None = None
    template: str | None = None
    exemplar: str | None = None
    similarity: float | None = None
    strength: str | None = None
    min_quality: float | None = None


@dataclasses.dataclass(frozen=True)
class Options:
    """The settings of one call, which apply to all of its requests. `paraphrase` describes them."""

    num: int = 5
    seed: int = 0
    nofilter: bool = False
    nohard: bool = False
    beam: int | None = None
    top_k: int | None = None

    def __post_init__(self) -> None:
        for name, most in (("num", MAX_NUM), ("beam", 32), ("top_k", 1000)):
            value = getattr(self, name)
            if value is None and name != "num":
                continue
            if not (isinstance(value, int) and 1 <= value <= most):
                raise InputError(f"{name} must be a whole number from 1 to {most}, not {value!r}")
        if not isinstance(self.seed, int):
            raise InputError(f"seed must be a whole number, not {self.seed!r}")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Paraphrase:
    text: str
    score: float  # The model's mean log-probability per subword.
    similarity: float  # BERTScore with the source.
    quality: float  # The judge's probability that it could stand in for the source.
    order: list[int]  # The order that REAP was asked to follow, or chose; empty from CPGN.
    rules: list[str]  # SOW's rules behind that order.
    constraints: dict[str, bool] = dataclasses.field(default_factory=dict)  # Which controls held.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Result:
    """One request's paraphrases. `notes` says why there are too few, and `error` why none."""

    id: Any
    source: str
    paraphrases: list[Paraphrase] = dataclasses.field(default_factory=list)
    notes: list[str] = dataclasses.field(default_factory=list)
    error: str | None = None


def result_of(request: Request, outcome: Result | InputError) -> Result:
    """Turns an error into a result that reports it."""
    if isinstance(outcome, InputError):
        return Result(id=request.id, source=str(request.text), error=str(outcome))
    return outcome
