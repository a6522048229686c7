"""The paper's Algorithm 1: SOW's phrase flips, combined over the tree into sentence orders."""

import collections
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from paracore.syntax import orders
from paracore.syntax.parser import Parse
from paracore.syntax.phrases import Abstraction
from paracore.syntax.trees import Span, Tree
from paracore.text.lexical import is_content_word
from paracore.text.tokens import is_word, plain_form
from sowreap_jax.sow import Phrase, Rewrite, node_labels

MAX_RULES = 3
_NEVER_MOVED_ALONE = frozenset(["DT", "IN", "CD", "MD", "TO", "PRP", "PRP$", "RB", "FW", "POS"])
_MAX_UNABSTRACTED = 12  # SOW is not trained on much longer phrases.
_DECODED_PHRASES = 20  # How many phrases of a sentence SOW rewrites, likeliest to flip first.
_LOOK_ALIKE = 0.35  # The least cosine at which a rewritten word stands for an input word.
_LOST_WORD = 1.0  # What a rule's score loses for each content word that its rewrite drops.
_WALL, _MAX_WALLS = 0.7, 2  # The penalty per phrase a rule cuts into, and the most such phrases.
_VERB_FIRST = 1.5

T = TypeVar("T")
WordVectors = Callable[[Sequence[str]], np.ndarray]


class Flipper(Protocol):
    def flip_log_probs(self, phrases: Sequence[Phrase]) -> list[float]: ...

    def flip(self, phrases: Sequence[Phrase]) -> list[list[Rewrite]]: ...


@dataclasses.dataclass(frozen=True)
class Flip:
    """One rule: the phrase's units in their new order, and a line that explains it."""

    abstraction: Abstraction
    units: tuple[Span, ...]
    score: float
    trace: str


@dataclasses.dataclass(frozen=True)
class Reordering:
    """Source positions in their new order, and the rules that produced that order."""

    sequence: tuple[int, ...]
    flips: tuple[Flip, ...] = ()

    @classmethod
    def of(cls, order: Sequence[int]) -> "Reordering":
        return cls(tuple(orders.rearranged(range(len(order)), order)))

    @property
    def order(self) -> orders.Order:
        return orders.from_sequence(self.sequence)

    @property
    def score(self) -> float:
        """Returns the sum of the rules' scores, since a mean lets a good rule hide a bad one."""
        return sum(flip.score for flip in self.flips)


class _Option(NamedTuple):
    abstraction: Abstraction
    phrase: Phrase
    prior: float  # The log-probability of a flip, less penalties, before any rewrite is known.


def abstractions(words: Sequence[str], tree: Tree) -> Iterator[Abstraction]:
    """Yields pairs of nodes under each of their common ancestors, not just the lowest.

    That is what lets a clause be fronted over a pronoun, which never moves alone.
    """
    for top in tree.collapsed().nodes():
        movable = [
            node.span
            for node in top.nodes()
            if node.children
            or (node.label not in _NEVER_MOVED_ALONE and is_word(words[node.start]))
        ]
        size = len(top)
        for x, y in itertools.combinations(movable[1:], 2):
            if x[1] <= y[0] and 1 <= size - (x[1] - x[0]) - (y[1] - y[0]) <= _MAX_UNABSTRACTED:
                found = Abstraction(top.span, x, y)
                if found.is_valid():
                    yield found


def _walls(abstraction: Abstraction, labels: dict[Span, str]) -> int:
    """Counts the phrases, other than verb phrases, that lie between the whole and a placeholder.

    English moves a verb's arguments and adjuncts freely, but seldom a part of any other phrase.
    """
    whole, *inner = abstraction
    return sum(
        whole[0] <= span[0] <= start and end <= span[1] <= whole[1]
        for span, label in labels.items()
        if label != "VP" and span not in abstraction
        for start, end in inner
    )


def align(phrase: Phrase, rewrite: Rewrite, vectors: WordVectors) -> dict[int, int]:
    """Links input items to output items one to one: identical items first, then similar words."""
    ours = [item if isinstance(item, int) else plain_form(item) for item in phrase.items]
    theirs = rewrite.items
    links: dict[int, int] = {}

    def link(options: Iterable[tuple[float, int, int]]) -> None:
        for _, i, j in sorted(options):
            if i not in links and j not in links.values():
                links[i] = j

    def neighbours(i: int, j: int) -> int:
        same_next = ours[i + 1 : i + 2] == list(theirs[j + 1 : j + 2])
        same_previous = ours[i - 1 : i] == list(theirs[j - 1 : j])
        return (2 if same_next else 0) + (1 if same_previous else 0)

    # Copies of a word are told apart by their neighbours. Most are function words, which
    # belong with the word after them.
    link(
        (-neighbours(i, j), i, j)
        for i, a in enumerate(ours)
        for j, b in enumerate(theirs)
        if a == b
    )
    left = [i for i, item in enumerate(ours) if i not in links and is_word(str(item))]
    right = [j for j, item in enumerate(theirs) if j not in links.values() and is_word(str(item))]
    if left and right:
        cosines = vectors([str(ours[i]) for i in left]) @ vectors([str(theirs[j]) for j in right]).T
        link((-cosines[a, b], left[a], right[b]) for a, b in np.argwhere(cosines > _LOOK_ALIKE))
    return links


def _puts_verb_first(parse: Parse, sequence: Sequence[int]) -> bool:
    """Tells whether a clause would newly open with its finite verb, as SOW learns from `said X`."""
    finite = {i for i, tag in enumerate(parse.tags) if tag in ("VBD", "VBZ", "VBP", "MD")}
    return any(
        next(i for i in sequence if clause.start <= i < clause.end) in finite - {clause.start}
        for clause in parse.tree.nodes()
        if clause.label == "S" and clause.start in sequence
    )


def _make_flip(parse: Parse, option: _Option, rewrite: Rewrite, vectors: WordVectors) -> Flip:
    abstraction, phrase, prior = option
    units, words = abstraction.units(), parse.words
    links = align(phrase, rewrite, vectors)

    def place(index: int) -> float:
        """Returns a unit's sort key. A dropped word stays with its neighbour on its head's side."""
        position = units[index][0]
        if index in links:
            return links[index]
        if position == len(words) - 1 and not is_word(words[position]):
            return np.inf
        before = [links[i] for i in sorted(links, reverse=True) if i < index]
        after = [links[i] for i in sorted(links) if i > index]
        return (after + before if parse.heads[position] > position + 1 else before + after)[0]

    lost = sum(is_content_word(words[unit[0]]) for i, unit in enumerate(units) if i not in links)
    score = prior + rewrite.log_prob / len(rewrite.items) ** 0.5 - _LOST_WORD * lost
    moved = tuple(units[index] for index in sorted(range(len(units)), key=place))
    if _puts_verb_first(parse, [i for unit in moved for i in range(*unit)]):
        score -= _VERB_FIRST
    return Flip(
        abstraction, moved, score, f"{phrase.show(phrase.items)} -> {phrase.show(rewrite.items)}"
    )


def _pruned(candidates: Iterable[Reordering], size: int) -> list[Reordering]:
    """Keeps the best `size` orders for each number of rules, each by its shortest derivation."""
    kept: dict[tuple[int, ...], Reordering] = {}
    counts: collections.Counter[int] = collections.Counter()
    for candidate in sorted(candidates, key=lambda c: (len(c.flips), -c.score)):
        if counts[len(candidate.flips)] < size and candidate.sequence not in kept:
            kept[candidate.sequence] = candidate
            counts[len(candidate.flips)] += 1
    return list(kept.values())


def search(tree: Tree, flips: Sequence[Flip], size: int) -> list[Reordering]:
    """Returns the best `size` distinct orders by their rules' scores, without the identity."""
    beams: dict[Span, list[Reordering]] = {}

    def chain(parts: Iterable[Span], first: tuple[Flip, ...] = ()) -> list[Reordering]:
        beam = [Reordering((), first)]
        for part in parts:
            joined = (
                Reordering(a.sequence + b.sequence, a.flips + b.flips)
                for a, b in itertools.product(beam, beams[part])
                if len(a.flips) + len(b.flips) <= MAX_RULES
            )
            beam = _pruned(joined, size)
        return beam

    for node in reversed(list(tree.collapsed().nodes())):  # Children come before their parents.
        options = (
            chain(c.span for c in node.children) if node.children else [Reordering((node.start,))]
        )
        for flip in flips:
            if flip.abstraction.whole == node.span:
                options += chain(flip.units, (flip,))
        beams[node.span] = _pruned(options, size)
    return sorted((c for c in beams[tree.span] if c.flips), key=lambda c: -c.score)[:size]


def _options(parse: Parse) -> Iterator[_Option]:
    words, labels = parse.words, node_labels(parse.tree)
    for found in abstractions(words, parse.tree):
        walls = _walls(found, labels)
        if walls <= _MAX_WALLS:
            yield _Option(found, Phrase.of(found, words, labels), -_WALL * walls)


def find_flips(sow: Flipper, parses: Sequence[Parse], vectors: WordVectors) -> list[list[Flip]]:
    """Returns each sentence's rules. All the phrases go through SOW together, each just once."""

    def for_each_phrase(function: Callable[[list[Phrase]], list[T]]) -> dict[Phrase, T]:
        phrases = list(dict.fromkeys(option.phrase for found in options for option in found))
        return dict(zip(phrases, function(phrases), strict=True))

    options = [list(_options(parse)) for parse in parses]
    priors = for_each_phrase(sow.flip_log_probs)
    options = [[o._replace(prior=o.prior + priors[o.phrase]) for o in found] for found in options]
    options = [sorted(found, key=lambda o: -o.prior)[:_DECODED_PHRASES] for found in options]
    rewrites = for_each_phrase(sow.flip)
    return [
        [
            max(
                (_make_flip(parse, option, r, vectors) for r in rewrites[option.phrase]),
                key=lambda flip: flip.score,
            )
            for option in found
            if rewrites[option.phrase]
        ]
        for parse, found in zip(parses, options, strict=True)
    ]
