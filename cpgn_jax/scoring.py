"""Draws constraints from references, makes requests of them and scores outputs against them."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from cpgn_jax.constraints import TYPES, Exclude, Pair, Similarity, Top2, Tree, Values, draw_values
from paracore.evaluation import overlap
from paracore.evaluation.analysis import Analysis
from paracore.evaluation.scores import Score, mean_of
from paracore.evaluation.suite import Outputs, Suite, firsts
from paracore.syntax.templates import Template
from paracore.types import Request

PROTECT = "protect"
_SIGNATURES = {
    "length": "unit:word|relative:yes",
    "include": "match:pattern",
    "exclude": "broken-by:any-word",
    "exclude_pattern": "broken-by:whole-pattern",
    "top2": f"depth:2|{overlap.TED_SIGNATURE}",
    "similarity": "gap:absolute",
    PROTECT: "match:exact",
}


def _pairs(analysis: Analysis, texts: Sequence[tuple[str, str]], scored: bool) -> list[Pair]:
    scores = analysis.bertscores(texts) if scored else [0.0] * len(texts)
    return [
        Pair(*pair, lambda text=pair[1]: analysis.trees([text])[0], score)  # type: ignore[misc]
        for pair, score in zip(texts, scores, strict=True)
    ]


@functools.lru_cache(maxsize=1)
def from_references(suite: Suite) -> list[Values]:
    """Draws every kind as the paper does and, for `protect`, two words that both sides have."""
    suite.analysis.parses(suite.references)  # This parses them in batches, not one by one.
    texts, drawn = list(zip(suite.sources, suite.references, strict=True)), []
    for number, pair in enumerate(_pairs(suite.analysis, texts, scored=True)):
        rng, words = np.random.default_rng(number), pair.words[0]
        values = draw_values(list(TYPES.values()), pair, rng, dropout=0, varied=False)
        values[Similarity.name] = min(round(values[Similarity.name], 3), 1.0)
        spans = (" ".join(words[index : index + 2]) for index in range(len(words) - 1))
        shared = [span for span in spans if span in pair.source and span in pair.target]
        drawn.append(values | ({PROTECT: str(rng.choice(shared))} if shared else {}))
    return drawn


def only(names: Sequence[str], drawn: Sequence[Values]) -> list[Values]:
    return [{name: values[name] for name in names if name in values} for values in drawn]


def as_request(source: str, values: Values) -> Request:
    given: dict[str, Any] = {}
    for name, value in values.items():
        if name in (Top2.name, Tree.name):
            # Where the parser found no single phrase over the whole text, a template needs one.
            whole = value if len(value.children) == 1 else Template("S", value.children)
            given["template"] = str(whole)
        else:
            given[name] = [str(pattern) for pattern in value] if isinstance(value, tuple) else value
    return Request(source, **given)


def _error(name: str, value: Any, pair: Pair) -> float:
    if name == Top2.name:
        return overlap.tree_distance(value, pair.tree.top(2))
    if not pair.target and name != Similarity.name:
        return 1.0
    if name == "exclude_pattern":
        return any(pattern.matches(pair.words[1]) for pattern in value)
    return value not in pair.target if name == PROTECT else TYPES[name].error(value, pair)


def errors(
    name: str, analysis: Analysis, texts: Sequence[tuple[str, str]], asked: Sequence[Values]
) -> list[float | None]:
    """Returns each output's error on one kind, or None if not asked. An empty output breaks it."""
    kind = Exclude.name if name == "exclude_pattern" else name
    chosen = [pair for pair, values in zip(texts, asked, strict=True) if kind in values]
    if name == Top2.name:
        analysis.parses(text for _, text in chosen)
    pairs = iter(_pairs(analysis, chosen, scored=name == Similarity.name))
    return [_error(name, v[kind], next(pairs)) if kind in v else None for v in asked]


def error_score(
    name: str, suite: Suite, texts: Sequence[tuple[str, str]], asked: Sequence[Values]
) -> Score:
    model = {Top2.name: suite.parser_signature, Similarity.name: suite.encoder_signature}
    signature = "|".join(filter(None, (_SIGNATURES[name], model.get(name))))
    found = errors(name, suite.analysis, texts, asked)
    return mean_of(found, signature, 1 if name == Top2.name else 100)


def add_measures(suite: Suite) -> None:
    """Adds a measure of each kind's error to the suite, even if no system was asked to meet it."""

    def measure(name: str, outputs: Outputs) -> Score:
        texts = list(zip(suite.sources, firsts(outputs), strict=True))
        return error_score(name, suite, texts, from_references(suite))

    for name in _SIGNATURES:
        suite.measures[f"{name}_error"] = functools.partial(measure, name)
