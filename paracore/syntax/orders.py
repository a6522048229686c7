"""Order vectors, and ways to derive one from a sentence's alignment with another.

`order[i]` is the rank, counted from 1, at which source token i should be expressed. It is
indexed by source position: it is not the list of source positions in their new order.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from paracore.errors import InputError
from paracore.syntax import dependencies
from paracore.text.lexical import is_content_word
from paracore.text.tokens import is_word

T = TypeVar("T")
Order = tuple[int, ...]
_Block = list[int]  # Token positions that move together.

_NEARNESS = 0.05  # Similarities this close count as a tie, which the nearer position wins.
_SURE_SIMILARITY = 0.45
# The similarity that a phrase's only match needs to move it, for content and function words.
_LONE_CONTENT_WORD, _LONE_FUNCTION_WORD = 0.65, 0.87


def identity(length: int) -> Order:
    return tuple(range(1, length + 1))


def from_sequence(positions: Sequence[int]) -> Order:
    """Returns the order that visits the source positions, counted from 0, as they are listed."""
    return tuple((np.argsort(positions) + 1).tolist())


def rearranged(items: Sequence[T], order: Sequence[int]) -> list[T]:
    return [items[position] for position in np.argsort(order)]


def cuts(order: Sequence[int]) -> int:
    """Counts the places where the source must be cut so that its parts can be put in `order`."""
    return sum(after != before + 1 for before, after in itertools.pairwise(order))


def checked(order: Sequence[int], words: Sequence[str]) -> Order:
    if len(order) != len(words):
        raise InputError(
            f"order has {len(order)} ranks for {len(words)} tokens: {' | '.join(words)}"
        )
    if missing := sorted(set(identity(len(words))) - set(order)):
        raise InputError(f"order must use each of 1 to {len(words)} once; {missing[0]} is missing")
    return tuple(order)


def _prefer_near(similarity: np.ndarray) -> np.ndarray:
    rows, columns = (np.linspace(0, 1, size) for size in similarity.shape)
    return similarity - _NEARNESS * np.abs(rows[:, None] - columns)


def links(similarity: np.ndarray) -> list[int]:
    """Returns the position of each source word's most similar target word."""
    return _prefer_near(similarity).argmax(1).tolist()


def _traverse(
    heads: Sequence[int], arrange: Callable[[int, dict[int, _Block]], list[float]]
) -> list[int]:
    """Sorts each head among its dependents' subtrees by the keys that `arrange` gives them."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(dependencies.projective(heads)):
        dependents[head].append(word)

    def visit(head: int) -> _Block:
        if not dependents[head + 1]:
            return [head]
        members = sorted([head, *dependents[head + 1]])
        blocks = {word: [word] if word == head else visit(word) for word in members}
        ranking = np.argsort(arrange(head, blocks), kind="stable")
        return [word for index in ranking for word in blocks[members[index]]]

    return visit(dependents[0][0])


def pseudo_gold(heads: Sequence[int], similarity: np.ndarray) -> Order:
    """Returns the paper's order, which places every word by its own most similar target word."""
    keys = links(similarity)
    return from_sequence(_traverse(heads, lambda _, blocks: [keys[word] for word in blocks]))


def phrasal(words: Sequence[str], heads: Sequence[int], similarity: np.ndarray) -> Order:
    """Returns an order like `pseudo_gold`'s, but from sure matches, so phrases move as in SOW.

    Only mutual best matches count. A subtree goes where the median of its content words goes,
    one with no match or a single loose one stays beside its neighbour, and the final punctuation
    stays last.
    """
    keys, back = links(similarity), links(similarity.T)
    sure = {i for i, j in enumerate(keys) if back[j] == i and similarity[i, j] > _SURE_SIMILARITY}
    content = {i for i in sure if is_content_word(words[i])}

    close = {
        i
        for i in sure
        if is_word(words[i])
        and similarity[i, keys[i]] > (_LONE_CONTENT_WORD if i in content else _LONE_FUNCTION_WORD)
    }

    def arrange(head: int, blocks: dict[int, _Block]) -> list[float]:
        placed: dict[int, float] = {}
        for word, block in blocks.items():
            anchors = content.intersection(block) or sure.intersection(block)
            if len(anchors) > 1 or anchors & close or (anchors and word == head):
                placed[word] = sorted(keys[i] for i in anchors)[len(anchors) // 2]
        if head not in placed:
            sides = [w for w in placed if w < head][-1:] + [w for w in placed if w > head][:1]
            placed[head] = sum(placed[word] for word in sides) / max(len(sides), 1)
        for word in sorted(blocks.keys() - placed.keys(), key=lambda word: abs(word - head)):
            inward = [w for w in placed if min(word, head) <= w <= max(word, head)]
            placed[word] = placed[min(inward, key=lambda w: abs(w - word))]
        return [placed[word] for word in blocks]

    sequence = _traverse(heads, arrange)
    if not is_word(words[-1]):
        sequence.sort(key=lambda position: position == len(words) - 1)
    return from_sequence(sequence)
