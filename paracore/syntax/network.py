"""The built-in parser's network: tag, span, label and head scorers over a BERT encoder."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from flax import linen as nn

from paracore.nn.bert import Bert
from paracore.nn.layers import MASKED, Array, Dense, Dropout
from paracore.text.wordpieces import WordPieces

_SHAPES = 8
_REACH = 24  # Distances beyond this share one learnt bias.


def encode_words(subwords: WordPieces, words: Sequence[str]) -> dict[str, list[int]]:
    """Returns the network's inputs. `shapes` marks case and word starts, which subwords lose."""
    example = subwords.encode(words)
    caseless = not any(character.isupper() for word in words for character in word)
    cases = [0 if caseless else 1 + word[:1].isupper() + word.isupper() for word in words]
    cases, slots = [0, 0, *cases, 0], example["slots"]
    example["shapes"] = [2 * cases[s] + (s == p) for p, s in zip([0, *slots], slots, strict=False)]
    return example


class _Biaffine(nn.Module):
    """Scores every pair of positions, mapping [B, S, D] to [B, S, S]."""

    width: int

    @nn.compact
    def __call__(self, x: Array) -> Array:
        first, second = jnp.split(nn.leaky_relu(Dense(2 * self.width)(x), 0.1), 2, axis=-1)
        mapped = Dense(self.width, kernel_init=nn.initializers.zeros)(first)
        scores = jnp.einsum("bid,bjd->bij", mapped, second) * self.width**-0.25
        place = jnp.arange(x.shape[1])
        distance = jnp.clip(place - place[:, None], -_REACH, _REACH) + _REACH
        return scores + 10 * self.param("distance", nn.initializers.zeros, 2 * _REACH + 1)[distance]


class Scorers(nn.Module):
    """Position 0 is the start marker, which stands for the root; word i is at position i + 1.

    A span `start:end` is scored from the gaps before its first word and after its last.
    """

    encoder: Bert
    tags: int
    labels: int
    width: int
    dropout: float = 0.0

    @nn.compact
    def __call__(
        self, encoder_params: Any, batch: dict[str, Array], rows: Array | None = None
    ) -> dict[str, Array]:
        """Returns all logits. Labels cover the batch's `starts` and `ends`, or else all spans."""
        slots, zeros = batch["slots"], nn.initializers.zeros
        size = self.encoder.config.width
        shapes = nn.Embed(_SHAPES, size, embedding_init=zeros, name="shapes")(batch["shapes"])
        states = Bert(self.encoder.config, parent=None).apply(
            {"params": encoder_params}, batch["ids"], slots > 0, extra=shapes
        )
        mix = jax.nn.softmax(3 * self.param("layer_mix", zeros, len(states)))
        subwords = sum(weight * state for weight, state in zip(mix, states, strict=True))

        member = jax.nn.one_hot(slots - 1, slots.shape[1], axis=1)
        present = member.sum(-1, keepdims=True) > 0
        x = nn.LayerNorm(name="word_norm")(member @ subwords) * present
        x = Dropout(self.dropout)(x, rows)
        window = jnp.concatenate([_shift(x, -1), x, _shift(x, 1)], axis=-1)
        x = nn.LayerNorm(name="context_norm")(x + nn.gelu(Dense(size, name="context")(window)))
        x *= present
        gaps = jnp.concatenate([x, _shift(x, 1)], axis=-1)

        left, right = jnp.split(Dense(2 * self.width, name="label_ends")(gaps), 2, axis=-1)
        if "starts" in batch:
            ends = jnp.take_along_axis(left, batch["starts"][..., None], 1)
            ends += jnp.take_along_axis(right, batch["ends"][..., None], 1)
        else:
            ends = left[:, :, None] + right[:, None, :]

        place = jnp.arange(slots.shape[1])
        words = slots.max(1) - 2
        allowed = (place <= words[:, None, None]) & (place != place[:, None])
        return {
            "tags": Dense(self.tags, name="tags")(x)[:, 1:],
            "heads": jnp.where(allowed, _Biaffine(self.width, name="heads")(x), MASKED)[:, 1:],
            "spans": _Biaffine(self.width, name="spans")(gaps) - 2,  # Few spans are phrases.
            "labels": Dense(self.labels, name="labels")(nn.relu(ends)),
        }


def _shift(x: Array, by: int) -> Array:
    """Returns each position's neighbour `by` places to the right, with zeros beyond the ends."""
    return jnp.pad(x, ((0, 0), (1, 1), (0, 0)))[:, 1 + by : x.shape[1] + 1 + by]
