"""A soft constraint that makes chosen pieces less likely."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np

from paracore.decoding.interfaces import Array, Constraint


class PiecePenalty(Constraint):
    """Takes each row's `penalties` from the scores of its `penalised` pieces.

    The `banned` pieces are forbidden in every row.
    """

    def __init__(self, banned: Sequence[int] = ()):
        self._banned = np.array(banned, np.int32)

    def adjust(self, batch: Any, state: Any, log_probs: Array) -> Array:
        rows, _, size = log_probs.shape
        banned = jnp.broadcast_to(self._banned, (rows, len(self._banned)))
        pieces = jnp.concatenate([banned, batch["penalised"]], 1)
        penalties = jnp.concatenate([jnp.full(banned.shape, jnp.inf), batch["penalties"]], 1)
        places = jnp.arange(rows)[:, None], pieces
        return log_probs - jnp.zeros((rows, size)).at[places].add(penalties, mode="drop")[:, None]
