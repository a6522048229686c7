"""SOW's training data: phrases aligned across a pair, and abstracted into reordering rules."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paracore.syntax.trees import Span, Tree
from paracore.text.tokens import is_word

UNABSTRACTED_SHARE = 1 / 1.7  # At most this share of a rule's phrase is left as words.


class Aligned(NamedTuple):
    source: Span
    target: Span
    score: float


class Abstraction(NamedTuple):
    """A phrase in which two inner phrases are replaced by the placeholders X and Y."""

    whole: Span
    x: Span
    y: Span

    def unabstracted(self) -> int:
        whole, x, y = (end - start for start, end in self)
        return whole - x - y

    def is_valid(self) -> bool:
        apart = self.x[1] <= self.y[0] or self.y[1] <= self.x[0]
        return apart and self.unabstracted() <= UNABSTRACTED_SHARE * (self.whole[1] - self.whole[0])

    def is_adjacent(self) -> bool:
        return self.x[1] == self.y[0] or self.y[1] == self.x[0]

    def renamed(self) -> "Abstraction":
        return Abstraction(self.whole, self.y, self.x)

    def units(self) -> list[Span]:
        """Returns the spans of the two placeholders and of every other word, left to right."""
        inside = {*range(*self.x), *range(*self.y)}
        return sorted(
            [self.x, self.y, *((i, i + 1) for i in range(*self.whole) if i not in inside)]
        )

    def text(self, words: Sequence[str]) -> list[str]:
        names = {self.x: "X", self.y: "Y"}
        return [names.get(unit) or words[unit[0]].lower() for unit in self.units()]


class Rule(NamedTuple):
    """A rule in which one letter marks aligned phrases. `score` is the lower alignment score."""

    source: Abstraction
    target: Abstraction
    score: float

    def flips(self) -> bool:
        return (self.source.x < self.source.y) != (self.target.x < self.target.y)

    def reversed(self) -> "Rule":
        """Returns the rule from target to source, with X again its input's leftmost placeholder."""
        if self.target.y < self.target.x:
            return Rule(self.target.renamed(), self.source.renamed(), self.score)
        return Rule(self.target, self.source, self.score)


def _membership(spans: Sequence[Span], length: int) -> np.ndarray:
    starts, ends = np.array(spans).T[..., None]
    return (starts <= np.arange(length)) & (np.arange(length) < ends)


def _phrase_scores(
    similarity: np.ndarray, inside: list[np.ndarray], idf: list[np.ndarray]
) -> np.ndarray:
    """Returns IDF-weighted F1 as [source phrases, target phrases]. One-sided matches count half."""
    # Each side's array is [the other side's phrases, own words, the other side's words].
    within = [
        np.where(inside[1][:, None], similarity, -1),
        np.where(inside[0][:, None], similarity.T, -1),
    ]
    choice = [values.argmax(-1) for values in within]
    means = []
    for own, other in ((0, 1), (1, 0)):
        mutual = choice[other][:, choice[own]] == np.arange(len(idf[own]))
        matches = within[own].max(-1).clip(0) * np.where(mutual, 1.0, 0.5)
        weights = inside[own] * (idf[own] + 1e-6)
        means.append(np.einsum("pqi,pi->pq", matches, weights / weights.sum(1, keepdims=True)))
    return 2 * means[0] * means[1].T / (means[0] + means[1].T + 1e-9)


def align_phrases(
    trees: tuple[Tree, Tree], similarity: np.ndarray, idf: list[np.ndarray]
) -> list[Aligned]:
    """Returns the pairs of phrases, single words included, that are each other's best match."""
    spans = [[node.span for node in tree.collapsed().nodes()] for tree in trees]
    inside = [_membership(side, len(tree)) for side, tree in zip(spans, trees, strict=True)]
    scores = _phrase_scores(similarity, inside, idf)
    back = scores.argmax(0)
    return [
        Aligned(spans[0][p], spans[1][q], float(scores[p, q]))
        for p, q in enumerate(scores.argmax(1))
        if back[q] == p
    ]


def _holds(outer: Aligned, inner: Aligned) -> bool:
    both = ((outer.source, inner.source), (outer.target, inner.target))
    return all(a != b and a[0] <= b[0] and b[1] <= a[1] for a, b in both)


def extract_rules(
    aligned: Sequence[Aligned], source: Sequence[str], target: Sequence[str]
) -> list[Rule]:
    """Returns rules that abstract two aligned phrases in their lowest common aligned ancestor."""
    source, target = [w.lower() for w in source], [w.lower() for w in target]
    sentences = Aligned((0, len(source)), (0, len(target)), 0.0)
    by_size = sorted(aligned, key=lambda pair: pair.source[1] - pair.source[0])
    ancestors = {pair: [*(a for a in by_size if _holds(a, pair)), sentences] for pair in aligned}

    def sides(pair: Aligned) -> tuple[list[str], list[str]]:
        return list(source[slice(*pair.source)]), list(target[slice(*pair.target)])

    def informative(pair: Aligned) -> bool:
        (a, b), (parent_a, parent_b) = sides(pair), sides(ancestors[pair][0])
        return any(map(is_word, a + b)) and not (a == b and parent_a == parent_b)

    rules = []
    for x, y in itertools.combinations(sorted(filter(informative, aligned)), 2):
        whole = next(pair for pair in ancestors[x] if pair in ancestors[y])
        before = Abstraction(whole.source, x.source, y.source)
        after = Abstraction(whole.target, x.target, y.target)
        if (
            before.is_valid()
            and after.is_valid()
            and not (before.is_adjacent() and after.is_adjacent())
            and before.text(source) != after.text(target)
        ):
            rules.append(Rule(before, after, min(x.score, y.score)))
    return rules
