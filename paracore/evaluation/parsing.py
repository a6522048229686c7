"""Bracket F1 and attachment score."""

import collections
from collections.abc import Sequence

import numpy as np

from paracore.syntax.trees import Tree

_PUNCTUATION = frozenset([",", ":", ".", "``", "''"])


def _brackets(tree: Tree, gold_tags: Sequence[str]) -> collections.Counter[tuple[str, int, int]]:
    place = np.cumsum([0, *(tag not in _PUNCTUATION for tag in gold_tags)])
    return collections.Counter(
        ("ADVP" if label == "PRT" else label, place[start], place[end])
        for (start, end), labels in tree.chains().items()
        for label in labels
        if place[start] < place[end]
    )


def bracket_f1(gold: Sequence[Tree], predicted: Sequence[Tree]) -> float:
    """Returns labelled F1 in percent, by EVALB conventions: no punctuation or ROOT; PRT is ADVP."""
    shared = total = 0
    for wanted, found in zip(gold, predicted, strict=True):
        a, b = _brackets(wanted, wanted.tags()), _brackets(found, wanted.tags())
        shared += (a & b).total()
        total += a.total() + b.total()
    return 200 * shared / max(total, 1)


def accuracy(gold: Sequence[Sequence[object]], predicted: Sequence[Sequence[object]]) -> float:
    """Returns the percentage of tokens, punctuation included, with the right head or tag."""
    sentences = zip(gold, predicted, strict=True)
    return 100 * float(np.mean([a == b for pair in sentences for a, b in zip(*pair, strict=True)]))
