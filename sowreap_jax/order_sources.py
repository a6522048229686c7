"""Where an experiment's word orders come from, and how likely they make the reference."""

import dataclasses
import itertools
import math
import random
from collections.abc import Sequence

import numpy as np

from paracore.errors import InputError
from paracore.evaluation.scores import Score
from paracore.evaluation.suite import Suite
from paracore.search.text_model import TextModel
from paracore.syntax import orders
from paracore.syntax.trees import Tree
from paracore.text import style
from paracore.text.style import Sentence
from paracore.text.tokens import Token
from paracore.types import Request, Result
from sowreap_jax.reap import ReapJob

SOURCES = ("sow", "monotone", "random", "pseudo_gold", "reference")


def shuffled(tree: Tree, rng: random.Random) -> list[int]:
    """Returns the words' positions, with the children of every node in a random order."""
    children = rng.sample(tree.children, len(tree.children))
    return [position for child in children for position in shuffled(child, rng)] or [tree.start]


def _orders(kind: str, suite: Suite, num: int, seed: int) -> list[list[orders.Order]]:
    """Returns each source's order, or its `num` random ones, for any kind but `sow`."""
    parses, rng = suite.analysis.parses(suite.sources), random.Random(seed)
    if kind == "random":
        return [[orders.from_sequence(shuffled(p.tree, rng)) for _ in range(num)] for p in parses]
    if kind == "monotone":
        return [[orders.identity(len(parse.tokens))] for parse in parses]
    pairs = zip(suite.sources, suite.references, strict=True)
    return [[order] for order in suite.analysis.orders(pairs, phrasal=kind == "reference")]


def requests_for(kind: str, suite: Suite, num: int, seed: int) -> list[Request]:
    """Returns a request per source, or `num` for random orders. Its id is its source's number."""
    pairs = list(zip(suite.sources, suite.references, strict=True))
    if kind in ("sow", "reference"):
        follows = kind == "reference"
        return [Request(s, id=n, follow=r if follows else None) for n, (s, r) in enumerate(pairs)]
    return [
        Request(suite.sources[number], id=number, order=order)
        for number, own in enumerate(_orders(kind, suite, num, seed))
        for order in own
    ]


def _permuted(source: str, tokens: Sequence[Token], order: Sequence[int]) -> str:
    """Returns the source's tokens in `order`. Those that stay together keep their spacing."""
    places = orders.rearranged(range(len(tokens)), order)
    words = [tokens[place].text for place in places]
    spaces = [True] * len(words) if style.is_pretokenized(source) else style.natural_spaces(words)
    for index, (before, place) in enumerate(itertools.pairwise(places), 1):
        if place == before + 1:
            spaces[index] = tokens[place].start > tokens[before].end
    return style.join(words, spaces)


def permuted_sources(kind: str, suite: Suite, num: int, seed: int) -> list[list[str]]:
    """Returns the baseline with no model: each source, permuted by each of its orders."""
    if kind == "sow":
        raise InputError(f"permuting the sources needs one of the orders {', '.join(SOURCES[1:])}")
    parses, found = suite.analysis.parses(suite.sources), _orders(kind, suite, num, seed)
    return [
        [_permuted(source, parse.tokens, order) for order in own]
        for source, parse, own in zip(suite.sources, parses, found, strict=True)
    ]


def merged(results: Sequence[Result]) -> list[Result]:
    """Returns one result for each id, with the paraphrases of all the results that share it."""
    by_id: dict[int, Result] = {}
    for result in results:
        earlier = by_id[result.id].paraphrases if result.id in by_id else []
        by_id[result.id] = dataclasses.replace(result, paraphrases=earlier + result.paraphrases)
    return list(by_id.values())


def oracle_perplexity(model: TextModel[ReapJob], suite: Suite, results: Sequence[Result]) -> Score:
    """Scores each reference under the best of its outputs' orders, or else the source's order."""
    jobs = [
        (
            number,
            ReapJob(Sentence.of(source), order or orders.identity(len(Sentence.of(source).words))),
        )
        for number, (source, result) in enumerate(zip(suite.sources, results, strict=True))
        for order in {tuple(p.order) for p in result.paraphrases} or [()]
    ]
    references = [Sentence.of(reference).text for reference in suite.references]
    losses = np.full(len(references), np.inf)
    scored = model.subword_log_probs([(job, references[number]) for number, job in jobs])
    for (number, _), log_probs in zip(jobs, scored, strict=True):
        losses[number] = min(losses[number], -np.mean(log_probs))
    rows = np.stack([losses, np.ones_like(losses)], 1)
    return Score(rows, "unit:subword|mean:input", lambda sums: math.exp(sums[0] / sums[1]))
