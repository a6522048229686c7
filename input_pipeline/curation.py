"""Picks the pairs to keep and the pairs to hold out, before the costly step of parsing them."""

import collections
import hashlib
import heapq
import math
from collections.abc import Iterable

import numpy as np
import scipy.sparse

from input_pipeline.pairs import Pair
from paracore.text import lexical
from paracore.text.facts import facts_kept


def stable_hash(text: str, size: int = 7) -> int:
    """Returns a number of `size` bytes that depends only on `text`."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=size).digest())


def stable_fraction(text: str) -> float:
    """Returns a number between 0 and 1 that depends only on `text`."""
    return (stable_hash(text, 6) + 0.5) / 2**48


def usefulness(pair: Pair) -> float:
    """Returns a sampling weight that is high for short, reordered pairs with the same meaning."""
    a, b = lexical.bare_words(pair.source), lexical.bare_words(pair.target)
    longer = max(len(a), len(b))
    tau = lexical.shared_word_tau(a, b)
    weight = 8.0 if tau < 0.6 else 4.0 if tau < 0.8 else 1.0
    weight *= 2.0 if longer <= 16 else 1.0 if longer <= 26 else 0.3
    if min(len(a), len(b)) < 0.75 * longer - 1:
        weight *= 0.05
    overlap = lexical.overlap(a, b)
    if overlap < 0.55:  # Loose pairs align badly.
        weight *= 0.3
    elif overlap > 0.7:  # With the same words, a pair teaches word order or nothing.
        weight *= 2.0 if tau < 0.8 else 0.4
    if not facts_kept(pair.source, pair.target):
        weight *= 0.02
    return weight


def best_lines(pairs: Iterable[Pair], count: int, seed: int = 0) -> list[int]:
    """Returns the line numbers of a weighted sample of at most `count` pairs.

    No target gets a second pair until every target has one, and so on.
    """
    by_target = collections.defaultdict(list)
    for pair in pairs:
        draw = stable_fraction(f"{pair.source}\t{pair.target}{seed or ''}")
        by_target[pair.target].append((math.log(draw) / usefulness(pair), pair.line))
    ranked = (
        (-turn, *own)
        for found in by_target.values()
        for turn, own in enumerate(sorted(found, reverse=True))
    )
    return sorted(line for *_, line in heapq.nlargest(count, ranked))


def connected_groups(members: np.ndarray) -> np.ndarray:
    """Returns each row's group number. Rows linked by a chain of shared members form one group."""
    nodes, places = np.unique(members, return_inverse=True)
    firsts = np.repeat(places[:, 0], members.shape[1])
    links = scipy.sparse.coo_array(
        (np.ones(members.size, bool), (firsts, places.ravel())), (len(nodes), len(nodes))
    )
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1][places[:, 0]]


def held_out(groups: np.ndarray, share: float) -> np.ndarray:
    """Marks the rows of random whole groups: up to `share` of all rows, but at least one group."""
    sizes = np.bincount(groups)
    room = max(share * len(groups), sizes.min())
    fitting = np.random.default_rng(0).permutation(np.flatnonzero(sizes <= room))
    return np.isin(groups, fitting[np.cumsum(sizes[fitting]) <= room])
