"""Foresees a hypothesis's length, inside the compiled search, from how much source it has used.

A search that only counted words would learn of a wrong length at the end, when nothing but cutting
or padding is left. The forecast lets it keep hypotheses that shortened or lengthened on the way.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from paracore.search.interfaces import Array

_GAP = 6  # Up to this many unused subwords between used ones count as reworded, not yet to come.


class Coverage(NamedTuple):
    used: Array  # [..., N]: which of the source's subwords have been written.
    place: Array  # The source position just after the subword that was used last.

    @classmethod
    def start(cls, rows: int, beams: int, size: int) -> "Coverage":
        return cls(jnp.zeros((rows, beams, size), bool), jnp.zeros((rows, beams), jnp.int32))

    def after(self, source: Array, subwords: Array) -> "Coverage":
        """Marks each subword's nearest unused match in the source as used, looking ahead first."""
        places = jnp.arange(source.shape[-1])
        free = (source == subwords[..., None]) & ~self.used
        distance = (places - self.place[..., None]) % len(places)
        nearest, found = jnp.where(free, distance, len(places)).argmin(-1), free.any(-1)
        used = self.used | (free & (places == nearest[..., None]))
        return Coverage(used, jnp.where(found, nearest + 1, self.place))

    def words_left(self, words: Array) -> Array:
        """Returns how many source words remain. `words` counts those that each subword begins."""
        size, axis = words.shape[-1], self.used.ndim - 1
        places = jnp.arange(size)
        before = jax.lax.cummax(jnp.where(self.used, places, -1), axis)
        after = jax.lax.cummin(jnp.where(self.used, places, size + _GAP + 1), axis, reverse=True)
        return (words * (after - before > _GAP + 1)).sum(-1)
