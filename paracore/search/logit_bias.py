"""A soft constraint on the search that makes chosen subwords more or less likely."""

from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np

from paracore.search.interfaces import Array, B, SearchConstraint


class LogitBias(SearchConstraint[B]):
    """Adds each row's logit biases to its scores, and forbids the `banned` subwords in all rows."""

    def __init__(self, banned: Sequence[int] = ()):
        self._banned = np.array(banned, np.int32)

    def adjust(self, batch: B, state: object, log_probs: Array) -> Array:
        rows, _, size = log_probs.shape
        banned = jnp.broadcast_to(self._banned, (rows, len(self._banned)))
        places = jnp.arange(rows)[:, None], jnp.concatenate([banned, batch["biased"]], 1)
        biases = jnp.concatenate([jnp.full(banned.shape, -jnp.inf), batch["biases"]], 1)
        return log_probs + jnp.zeros((rows, size)).at[places].add(biases, mode="drop")[:, None]
