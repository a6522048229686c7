"""The table of controls. Flags, JSON keys, keywords, routing and checks all come from it."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from paracore.pipeline import strength, values
from paracore.pipeline.candidate import Candidate
from paracore.search.hard_controls import HardControls
from paracore.syntax import orders
from paracore.syntax.templates import Template
from paracore.text.lexical import bare_words, is_reordered, shared_word_tau
from paracore.text.patterns import Pattern, is_kept, words_in
from paracore.types import Request

SOWREAP, CPGN = "sowreap", "cpgn"  # The model families, as `--model` names them.
MIN_QUALITY = 0.5  # The default of the `min_quality` control.

_NEAR_ENOUGH = 0.03  # The largest gap in BERTScore that still fits the `similarity` control.
# These costs are in units of quality. A candidate that fits a control outranks all that miss it.
_ANY_MISFIT, _PER_NODE, _PER_BERTSCORE = 2.0, 0.05, 12.0

Controls = dict[str, Any]  # The parsed values of the controls that a request sets, by name.
Tokens = Sequence[str]


@dataclasses.dataclass(frozen=True)
class Control:
    """One row of the table. `Request` has a field of the same name.

    Attributes:
        parse: Checks the value as users give it, and returns the form that the pipeline uses.
        models: The model families that serve it. If it is empty, all families serve it alike.
        holds: A hard control's test. It takes the value, the source and an output, and tells
            whether the output obeys. An output that does not is rejected.
        fit: A soft control's test. It takes the value, the source's tokens and a candidate, and
            returns whether the candidate fits and the cost to subtract from its score.
        is_analysed: Whether `fit` reads a candidate's `tree` or `similarity`, which take time.
        from_flag: Turns a flag's text into the value. For a list, the flag is repeated instead.
        group: A request may set only one control of a group.
    """

    name: str
    help: str
    parse: Callable[[str, Any], Any]
    is_hard: bool
    models: tuple[str, ...] = ()
    holds: Callable[[Any, str, str], bool] | None = None
    fit: Callable[[Any, Tokens, Candidate], tuple[bool, float]] | None = None
    is_analysed: bool = False
    from_flag: Callable[[str], Any] = str
    is_list: bool = False
    group: str | None = None

    def is_served_by(self, family: str) -> bool:
        return not self.models or family in self.models


def _has_length(length: tuple[int, int], source: str, output: str) -> bool:
    return length[0] <= len(output.split()) <= length[1]


def _includes(patterns: tuple[Pattern, ...], source: str, output: str) -> bool:
    return all(pattern.matches(words_in(output)) for pattern in patterns)


def _excludes(phrases: tuple[Pattern, ...], source: str, output: str) -> bool:
    return not any(phrase.matches(words_in(output)) for phrase in phrases)


def _protects(spans: tuple[str, ...], source: str, output: str) -> bool:
    return all(is_kept(span, source, output) for span in spans)


def _order_fit(order: Sequence[int], source: Tokens, candidate: Candidate) -> tuple[bool, float]:
    """The words that both have must stand much as asked, and no more as they did in the source."""
    asked = bare_words(" ".join(orders.rearranged(source, order)))
    to_asked, to_source = (
        shared_word_tau(words, candidate.words) for words in (asked, bare_words(" ".join(source)))
    )
    fits = to_asked >= to_source and not is_reordered(asked, candidate.words)
    return fits, 0.0 if fits else _ANY_MISFIT


def _template_fit(template: Template, source: Tokens, candidate: Candidate) -> tuple[bool, float]:
    misfit = template.misfit(candidate.tree)
    return (False, _ANY_MISFIT + _PER_NODE * misfit) if misfit else (True, 0.0)


def _exemplar_fit(tree: Template, source: Tokens, candidate: Candidate) -> tuple[bool, float]:
    """The top two levels of the exemplar's tree must fit. The third counts only in the score."""
    fits, cost = _template_fit(tree.top(2), source, candidate)
    return fits, cost + _PER_NODE * tree.misfit(candidate.tree)


def _similarity_fit(similarity: float, source: Tokens, candidate: Candidate) -> tuple[bool, float]:
    gap = abs(candidate.similarity - similarity)
    return gap <= _NEAR_ENOUGH, _PER_BERTSCORE * gap


_TABLE = (
    Control(
        "order", 'The rank of each token in the output, as in "3 4 1 2 5".', values.ranks,
        is_hard=False, models=(SOWREAP,), fit=_order_fit, from_flag=values.ranks_in,
        group="word order",
    ),
    Control(
        "follow", "A sentence whose word order to take.", values.text,
        is_hard=False, models=(SOWREAP,), group="word order",
    ),
    Control(
        "length", "The number of words in the output, as in 12 or 8-12.", values.word_range,
        is_hard=True, models=(SOWREAP, CPGN), holds=_has_length,
    ),
    Control(
        "include", 'A word, phrase or pattern ("a * b $") to have.', values.patterns,
        is_hard=True, models=(SOWREAP, CPGN), holds=_includes, is_list=True,
    ),
    Control(
        "exclude", "A word, phrase or pattern not to have.", values.phrases,
        is_hard=True, models=(SOWREAP, CPGN), holds=_excludes, is_list=True,
    ),
    Control(
        "protect", "A span of the text that must come back exactly.", values.spans,
        is_hard=True, holds=_protects, is_list=True,
    ),
    Control(
        "template", 'The syntax, as in "(S(PP)(,)(NP)(VP)(.))".', values.template,
        is_hard=False, models=(CPGN,), fit=_template_fit, is_analysed=True, group="syntax",
    ),
    Control(
        "exemplar", "A sentence whose syntax to imitate.", values.text,
        is_hard=False, models=(CPGN,), fit=_exemplar_fit, is_analysed=True, group="syntax",
    ),
    Control(
        "similarity", "The wanted BERTScore with the input, up to 1.", values.bertscore,
        is_hard=False, models=(CPGN,), fit=_similarity_fit, is_analysed=True, from_flag=float,
    ),
    Control(
        "strength", "How much to change: light, medium (the default) or strong.",
        strength.strength, is_hard=False,
    ),
    Control(
        "min_quality", f"The least quality of an output; by default {MIN_QUALITY}.",
        values.probability, is_hard=True, from_flag=float,
    ),
)  # fmt: skip
CONTROLS = {control.name: control for control in _TABLE}
if _unpaired := CONTROLS.keys() ^ (Request.__annotations__.keys() - {"text", "id", "_"}):
    raise TypeError(f"{min(_unpaired)} needs both a row here and a field in paracore.types.Request")


def enforced(controls: Controls) -> HardControls:
    """Picks out the hard controls that the search itself enforces."""
    names = (field.name for field in dataclasses.fields(HardControls))
    return HardControls(**{name: controls[name] for name in names if name in controls})


def held(controls: Controls, source: str, output: str) -> dict[str, bool]:
    """Tells for each hard control on the text whether `output` obeys it."""
    return {
        name: holds(value, source, output)
        for name, value in controls.items()
        if (holds := CONTROLS[name].holds)
    }


def fits(controls: Controls, source: Tokens, candidate: Candidate) -> dict[str, tuple[bool, float]]:
    """Tells for each soft control with a `fit` whether the candidate fits, and at what cost."""
    return {
        name: fit(value, source, candidate)
        for name, value in controls.items()
        if (fit := CONTROLS[name].fit)
    }
