"""Diverse decoding (Kumar et al. 2019): each step's beam is a set picked for fidelity and variety.

It compares subwords, and the model's own embeddings stand in for word vectors. In shapes, P is the
number of candidates in the pool, T their length and S the source's length.
"""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp

from paracore.search.interfaces import Array, SearchBatch
from paracore.search.logit_bias import LogitBias

_POOL = 3  # The size of the candidate pool, as a multiple of the beam width.
_FIDELITY = 0.5  # The paper's lambda.
_OVERLAP_WEIGHTS, _VARIETY_WEIGHTS = (1 / 3, 1 / 2, 1.0), (1.0, 1 / 2, 1 / 3)
_TINY = 1e-9


def _ngrams(ids: Array, real: Array) -> tuple[Array, Array]:
    """Returns hashes [3, ..., T] of the 1- to 3-grams ending at each place, and which are real."""
    hashes = [ids + 1]
    for _ in range(2):
        hashes.append(jnp.roll(hashes[-1], 1, -1) * 1_000_003 + ids + 1)
    return jnp.stack(hashes), jnp.stack([real & (jnp.arange(ids.shape[-1]) >= n) for n in range(3)])


def edit_distances(ids: Array, length: Array) -> Array:
    """Returns the edit distances [P, P] between the rows of [P, T], cut to `length` subwords."""
    places = jnp.arange(ids.shape[1] + 1)

    def next_row(index: Array, above: Array) -> Array:
        replaced = above[..., :-1] + (ids[:, index, None, None] != ids)
        row = jnp.concatenate([above[..., :1] + 1, jnp.minimum(replaced, above[..., 1:] + 1)], -1)
        return jax.lax.cummin(row - places, axis=2) + places  # This accounts for insertions.

    first = jnp.broadcast_to(places, (len(ids), len(ids), len(places)))
    return jax.lax.fori_loop(0, length, next_row, first)[..., length]


def pick_set(
    ids: Array, length: Array, alive: Array, source: Array, vectors: Array, count: int
) -> Array:
    """Greedily picks the `count` rows of `ids` that most raise the paper's submodular score."""
    real, in_source = jnp.arange(ids.shape[1]) < length, source > 0
    ours, theirs = (
        v / jnp.linalg.norm(v, axis=-1, keepdims=True) for v in (vectors[ids], vectors[source])
    )
    nearest = jnp.where(real[:, None], ours @ theirs.T, 0).max(1)
    similarity = (nearest * in_source).sum(-1) / jnp.maximum(in_source.sum(), 1)

    grams, exists = _ngrams(ids, jnp.broadcast_to(real, ids.shape))
    source_grams, source_exists = (x[:, None, None] for x in _ngrams(source, in_source))
    shared = ((grams[..., None] == source_grams) & source_exists).any(-1) & exists
    overlap = jnp.array(_OVERLAP_WEIGHTS) @ shared.sum(-1)

    # `occurs` [3, P, T, P] counts how often each n-gram of each candidate occurs in each candidate.
    same = (grams[..., None, None] == grams[:, None, None]) & exists[:, None, None]
    occurs = same.sum(-1)
    own = jnp.moveaxis(jnp.diagonal(occurs, axis1=1, axis2=3), -1, 1)
    worth = jnp.array(_VARIETY_WEIGHTS)[:, None, None] * exists / jnp.maximum(own, 1)
    likeness = (1 - edit_distances(ids, length) / length) @ alive

    # Three of the four terms are roots of sums. Each term is divided by its value on the pool.
    sums = jnp.stack([similarity, overlap, likeness]) * alive
    sums /= sums.sum(-1, keepdims=True) + _TINY
    holders = jnp.maximum(((occurs > 0) & alive).sum(-1), 1)
    all_grams = (worth / holders * alive[:, None]).sum() + _TINY
    shares = jnp.array([_FIDELITY, _FIDELITY, 1 - _FIDELITY])

    def add_one(chosen: Array, _: None) -> tuple[Array, Array]:
        new_grams = (worth * ~((occurs > 0) & chosen).any(-1)).sum((0, 2)) / all_grams
        score = shares @ jnp.sqrt((sums @ chosen)[:, None] + sums) + (1 - _FIDELITY) * new_grams
        best = jnp.where(chosen, -2, jnp.where(alive, score, -1)).argmax()
        return chosen.at[best].set(True), best

    return jax.lax.scan(add_one, jnp.zeros(len(ids), bool), length=count)[1]


class Diverse(LogitBias[SearchBatch]):
    """A constraint that picks each beam with `pick_set`. It reads `source` from the batch."""

    def __init__(self, banned: Sequence[int], beams: int):
        super().__init__(banned)
        self.spare = (_POOL - 1) * beams  # So that the first step fills the pool.

    def choose(
        self,
        params: Any,
        batch: SearchBatch,
        claims: Array,
        tokens: Array,
        subwords: Array,
        position: Array,
    ) -> Array:
        rows, beams, width = subwords.shape
        values, places = jax.lax.top_k(claims, _POOL * beams)
        last = jnp.take_along_axis(subwords.reshape(rows, -1), places, 1)
        pool = tokens[jnp.arange(rows)[:, None], places // width].at[:, :, position].set(last)
        vectors = jax.tree.leaves(params["words"])[0]

        def pick(row: tuple[Array, Array, Array]) -> Array:
            return pick_set(row[0], position + 1, row[1], row[2], vectors, beams)

        picked = jax.lax.map(pick, (pool, values > -jnp.inf, batch["source"]))
        return jnp.take_along_axis(places, picked, 1)
