"""Where an experiment's word orders come from, and how likely they make the reference."""

import dataclasses
import math
import random
from collections.abc import Sequence

import numpy as np

from paracore.evaluation.scores import Score
from paracore.evaluation.suite import Suite
from paracore.search.text_model import TextModel
from paracore.syntax import orders
from paracore.syntax.trees import Tree
from paracore.text.style import Sentence
from paracore.types import Request, Result
from sowreap_jax.reap import ReapJob

SOURCES = ("sow", "monotone", "random", "pseudo_gold", "reference")


def shuffled(tree: Tree, rng: random.Random) -> list[int]:
    """Returns the words' positions, with the children of every node in a random order."""
    children = rng.sample(tree.children, len(tree.children))
    return [position for child in children for position in shuffled(child, rng)] or [tree.start]


def requests_for(kind: str, suite: Suite, num: int, seed: int) -> list[Request]:
    """Returns a request per source, or `num` for random orders. Its id is its source's number."""
    pairs = list(zip(suite.sources, suite.references, strict=True))
    if kind in ("sow", "reference"):
        follows = kind == "reference"
        return [Request(s, id=n, follow=r if follows else None) for n, (s, r) in enumerate(pairs)]
    parses, rng = suite.analysis.parses(suite.sources), random.Random(seed)
    if kind == "random":
        found = [[orders.from_sequence(shuffled(p.tree, rng)) for _ in range(num)] for p in parses]
    elif kind == "monotone":
        found = [[orders.identity(len(parse.tokens))] for parse in parses]
    else:
        found = [[order] for order in suite.analysis.orders(pairs)]
    return [
        Request(suite.sources[number], id=number, order=order)
        for number, own in enumerate(found)
        for order in own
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
