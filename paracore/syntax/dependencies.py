"""Dependency trees as lists of heads: 0 is the root, and words count from 1."""

from collections.abc import Sequence

import numpy as np


def _crossing_words(heads: Sequence[int]) -> np.ndarray:
    """Returns, for each word, whether the arc to its head crosses another arc."""
    words = np.arange(1, len(heads) + 1)
    low, high = np.minimum(words, heads)[:, None], np.maximum(words, heads)[:, None]
    crossing = (low < low.T) & (high > low.T) & (high < high.T)
    return np.asarray(crossing.any(0) | crossing.any(1))


def is_tree(heads: Sequence[int]) -> bool:
    if list(heads).count(0) != 1 or not all(0 <= head <= len(heads) for head in heads):
        return False
    ancestors = np.array([0, *heads])
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    return not ancestors.any()


def projective(heads: Sequence[int]) -> list[int]:
    """Lifts crossing arcs to their grandparents until every subtree is contiguous."""
    lifted = list(heads)
    while (crossing := _crossing_words(lifted)).any():
        movable = [w for w in np.flatnonzero(crossing) if lifted[w] and lifted[lifted[w] - 1]]
        word = min(movable, key=lambda w: abs(lifted[w] - w - 1))
        lifted[word] = lifted[lifted[word] - 1]
    return lifted


def best_tree(scores: np.ndarray) -> list[int]:
    """Returns the highest-scoring projective tree with one root, by Eisner's algorithm.

    `scores[word, head]` has a row for each word, and a first column for the root.
    """
    n = len(scores)
    greedy = scores.argmax(1).tolist()
    if is_tree(greedy) and not _crossing_words(greedy).any():
        return greedy

    # Both charts are indexed [head, far end]: `closed` spans take no more dependents, and
    # `linked` spans have an arc from the head to the far end.
    closed, linked = np.zeros((n, n)), np.zeros((n, n))
    closed_split, linked_split = np.zeros((n, n), int), np.zeros((n, n), int)
    for width in range(1, n):
        left = np.arange(n - width)
        right = left + width
        cut = left[:, None] + np.arange(width)
        joined = closed[left[:, None], cut] + closed[right[:, None], cut + 1]
        for head, end, middle in ((left, right, cut + 1), (right, left, cut)):
            linked[head, end] = joined.max(1) + scores[end, head + 1]
            linked_split[head, end] = left + joined.argmax(1)
            options = linked[head[:, None], middle] + closed[middle, end[:, None]]
            closed[head, end] = options.max(1)
            closed_split[head, end] = middle[left, options.argmax(1)]

    root = int(np.argmax(closed[:, 0] + closed[:, -1] + scores[:, 0]))
    heads, waiting = [0] * n, [(root, 0), (root, n - 1)]
    while waiting:
        top, far = waiting.pop()
        if top != far:
            child = int(closed_split[top, far])
            heads[child] = top + 1
            split = int(linked_split[top, child])
            waiting += [(child, far), (min(top, child), split), (max(top, child), split + 1)]
    return heads
