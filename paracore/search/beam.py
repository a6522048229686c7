"""Beam search and top-k sampling, as compiled loops. No row's result depends on another row."""

import dataclasses
import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from paracore.search.interfaces import Array, SearchBatch, SearchConstraint, StepModel

# The bonus for each level of progress, and the penalty for each better candidate on the same level.
# Both are in nats, and they affect only which candidates get a place in the beam.
_PER_LEVEL, _CROWDING = 0.25, 6.0
# Once all but a third of a batch's rows are done, those go on alone. That takes a second loop to
# compile, and gains nothing with so few hypotheses that reading the weights is the cost.
_LATE_SHARE, _FEW_HYPOTHESES = 1 / 3, 64
_BLOCK = 64  # The best subwords are sought in two stages, among blocks this wide.


@dataclasses.dataclass(frozen=True)
class Search:
    """A search's settings. With `top_k` it draws `beams` samples; without, it is a beam search."""

    beams: int = 4
    results: int = 1  # A beam search goes on until this many hypotheses cannot be bettered.
    top_k: int | None = None
    length_penalty: float = 1.0  # Hypotheses rank by their score over length to this power.
    diverse: bool = False  # Whether the beam is picked for variety, as `Diverse` does.


class Found(NamedTuple):
    """Hypotheses, as arrays [B, K, ...]. A `rank` of minus infinity marks an empty place."""

    tokens: Array
    rank: Array
    log_prob: Array  # The model's own log-probability, which no constraint changes.


class _Live(NamedTuple):
    found: Found
    own: Any
    constraint: Any


class _Loop(NamedTuple):
    position: Array
    shared: Any
    live: _Live
    finished: Found
    done: Array


def _take(tree: Any, beams: Array) -> Any:
    return jax.tree.map(lambda x: x[jnp.arange(len(x))[:, None], beams], tree)


def _top_subwords(scores: Array, k: int) -> tuple[Array, Array]:
    """Returns `top_k` of [B, K, V], looking only inside the k blocks with the highest maxima."""
    size = scores.shape[-1]
    if size % _BLOCK or size <= 4 * k * _BLOCK:
        return jax.lax.top_k(scores, min(k, size))
    blocks = scores.reshape(*scores.shape[:2], -1, _BLOCK)
    best = jax.lax.top_k(blocks.max(-1), k)[1]
    inside = jnp.take_along_axis(blocks, best[..., None], axis=2).reshape(*scores.shape[:2], -1)
    values, places = jax.lax.top_k(inside, k)
    return values, jnp.take_along_axis(best, places // _BLOCK, axis=2) * _BLOCK + places % _BLOCK


def _candidates(
    constraint: SearchConstraint, search: Search, batch: SearchBatch, state: Any, log_probs: Array
) -> tuple[Array, Array, Array | None]:
    """Returns each hypothesis's candidate subwords [B, K, C], their scores and their levels."""
    scores = constraint.adjust(batch, state, log_probs)
    values, subwords = _top_subwords(scores, search.top_k or search.beams + 1 + constraint.spare)
    if (proposed := constraint.propose(batch, state, scores)) is not None:
        subwords = jnp.concatenate([subwords, proposed], -1)
        unwanted = (subwords < 0) | jnp.tril(subwords[..., None] == subwords[..., None, :], -1).any(
            -1
        )
        subwords = jnp.maximum(subwords, 0)
        values = jnp.where(unwanted, -jnp.inf, jnp.take_along_axis(scores, subwords, -1))
    levels = constraint.grade(batch, state, subwords, jnp.take_along_axis(log_probs, subwords, -1))
    return subwords, values if levels is None else jnp.where(levels < 0, -jnp.inf, values), levels


def _claims(ranks: Array, levels: Array | None) -> Array:
    """Returns the scores [B, K * C] by which candidates [B, K, C] compete for the beam."""
    ranks = ranks.reshape(len(ranks), -1)
    if levels is None:
        return ranks
    levels = levels.reshape(ranks.shape)
    betters = (levels[:, None] == levels[..., None]) & (ranks[:, None] > ranks[..., None])
    return ranks + _PER_LEVEL * levels - _CROWDING * betters.sum(-1)


def _draw(seeds: Array, values: Array, position: Array) -> Array:
    """Leaves each beam just one of its best subwords, picked in proportion to probability."""

    def pick(seed: Array, row: Array) -> Array:
        return jax.random.categorical(jax.random.fold_in(jax.random.key(seed), position), row)

    picked = jax.vmap(pick)(seeds, values)
    return jnp.where(jnp.arange(values.shape[-1]) == picked[..., None], values, -jnp.inf)


def _step(
    model: StepModel,
    constraint: SearchConstraint,
    search: Search,
    params: Any,
    batch: SearchBatch,
    loop: _Loop,
) -> _Loop:
    (position, shared, live, finished, done), (rows, beams) = loop, loop.finished.rank.shape
    last = jnp.where(position == 0, model.start_id, live.found.tokens[:, :, position - 1])
    logits, shared, own = model.step(params, shared, live.own, last, position)
    log_probs = jax.nn.log_softmax(logits)
    subwords, values, levels = _candidates(constraint, search, batch, live.constraint, log_probs)
    if search.top_k:
        values = _draw(batch["seed"], values, position)
    ranks = jnp.where(done[:, None, None], -jnp.inf, live.found.rank[..., None] + values)
    totals = live.found.log_prob[..., None] + jnp.take_along_axis(log_probs, subwords, -1)
    ends = (subwords == model.end_id) & (values > -jnp.inf)
    scale = (position + 1.0) ** search.length_penalty

    # A hypothesis may end only where ending is among the row's `beams` best candidates.
    claims = _claims(ranks, levels)
    among_best = (claims >= jax.lax.top_k(claims, beams)[0][:, -1:]).reshape(ranks.shape)
    ending = Found(
        live.found.tokens.at[:, :, position].set(model.end_id),
        jnp.where(ends & among_best, ranks, -jnp.inf).max(-1) / scale,
        jnp.where(ends, totals, 0).sum(-1),
    )
    pool = jax.tree.map(lambda a, b: jnp.concatenate([a, b], axis=1), finished, ending)
    finished = _take(pool, jax.lax.top_k(pool.rank, beams)[1])

    ranks = jnp.where(ends, -jnp.inf, ranks)
    if search.top_k:
        places = jnp.arange(beams) * ranks.shape[-1] + ranks.argmax(-1)
    else:
        claims = _claims(ranks, levels)
        places = constraint.choose(params, batch, claims, live.found.tokens, subwords, position)
    rank, total, token = _take([x.reshape(rows, -1) for x in (ranks, totals, subwords)], places)
    tokens, own, state = _take((live.found.tokens, own, live.constraint), places // ranks.shape[-1])
    found = Found(tokens.at[:, :, position].set(token), rank, total)
    live = _Live(found, own, constraint.advance(batch, state, token))

    to_beat = -jnp.inf if search.top_k else finished.rank[:, search.results - 1]
    done |= (rank.max(1) / scale <= to_beat) | (position + 1 >= batch["limit"])
    return _Loop(position + 1, shared, live, finished, done)


def _only(chosen: Array, tree: Any) -> Any:
    """Keeps the `chosen` rows of each array that has a row for each example."""
    return jax.tree.map(lambda x: x[chosen] if x.ndim and len(x) > 1 else x, tree)


def run_search(
    model: StepModel,
    constraint: SearchConstraint,
    search: Search,
    params: Any,
    batch: SearchBatch,
    length: int,
) -> Found:
    """Returns the finished hypotheses, best first. Any unfinished at its `limit` is dropped.

    `batch["limit"]` counts the end marker and is at most `length`. Sampling reads `batch["seed"]`.
    """

    def run(batch: SearchBatch, loop: _Loop, left: int) -> _Loop:
        step = functools.partial(_step, model, constraint, search, params, batch)
        return jax.lax.while_loop(lambda loop: (~loop.done).sum() > left, step, loop)

    rows, beams = len(batch["limit"]), search.beams
    zeros = jnp.zeros((rows, beams))
    nothing = Found(jnp.zeros((rows, beams, length), jnp.int32), zeros - jnp.inf, zeros)
    first_ranks = zeros if search.top_k else nothing.rank.at[:, 0].set(0)
    shared, own = model.start(params, batch, beams, length)
    live = _Live(nothing._replace(rank=first_ranks), own, constraint.start(batch, beams))
    late = int(rows * _LATE_SHARE) if rows * beams > _FEW_HYPOTHESES else 0
    loop = run(batch, _Loop(jnp.int32(0), shared, live, nothing, batch["limit"] == 0), late)
    if not late:
        return loop.finished
    chosen = jnp.argsort(loop.done)[:late]
    rest = run(_only(chosen, batch), _only(chosen, loop), left=0).finished
    return jax.tree.map(lambda whole, part: whole.at[chosen].set(part), loop.finished, rest)
