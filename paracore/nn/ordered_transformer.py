"""SOW-REAP's transformer, which serves as REAP and as SOW."""

import dataclasses
from typing import Any, NamedTuple, TypedDict

import jax.numpy as jnp
import numpy as np
from flax import linen as nn

from paracore.errors import InputError
from paracore.nn import cache as kv
from paracore.nn.layers import (
    Array,
    Dense,
    Dropout,
    KeyValue,
    causal_bias,
    cross_entropy,
    padding_bias,
)
from paracore.nn.transformer import Layer, LayerConfig, sinusoids, uniform_within
from paracore.text.tokens import MAX_TOKENS
from paracore.text.vocabulary import BOS, PAD

ORDER_ROWS = MAX_TOKENS + 2  # The rows for rank 0, each token's rank and the end marker's.


@dataclasses.dataclass(frozen=True)
class NetworkConfig:
    vocab_size: int
    layer: LayerConfig
    layers: int
    use_order: bool = True  # The plain transformer baseline turns this off.
    tags: int = 0  # The number of tags in SOW; REAP has none.

    @classmethod
    def from_spec(cls, spec: dict[str, Any]) -> "NetworkConfig":
        layer = LayerConfig(spec["width"], spec["inner_width"], spec["heads"], spec["dropout"])
        if layer.width % 2 or layer.width % layer.heads:
            raise InputError(f"the width {layer.width} must divide by 2 and by {layer.heads} heads")
        tags = len(spec.get("tags", ()))
        return cls(spec["vocab_size"], layer, spec["layers"], spec.get("use_order", True), tags)


class OrderedBatch(TypedDict, total=False):
    """Each array has a row for each example, padded with zeros."""

    ids: Array  # [B, S]: the input's subwords.
    order: Array  # [B, S]: each subword's rank in the desired order.
    tags: Array  # [B, S], for SOW: the tag of each subword's word.
    targets: Array  # [B, T]: the output's subwords, for scoring and training.


class Output(NamedTuple):
    logits: Array  # [B, T, V]
    attention: Array  # [B, T, S]: the last layer's cross-attention, averaged over heads.


def order_table(_: Array, shape: tuple[int, int]) -> Array:
    """Returns the initial rank embeddings: interleaved sines and cosines, and zeros for rank 0."""
    rows, width = shape
    angles = np.arange(rows)[:, None] / 10_000 ** (np.arange(0, width, 2) / width)
    table = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(shape)
    return jnp.asarray(table, jnp.float32).at[0].set(0)


class OrderedTransformer(nn.Module):
    """The order is added to the encoder's output, so the encoder itself never sees it."""

    config: NetworkConfig

    def setup(self) -> None:
        c, width = self.config, self.config.layer.width
        init = uniform_within(width**-0.5)
        self.words = self.param("words", init, (c.vocab_size, width))
        self.output_bias = self.param("output_bias", nn.initializers.zeros, c.vocab_size)
        self.encoder = [Layer(c.layer) for _ in range(c.layers)]
        self.decoder = [Layer(c.layer) for _ in range(c.layers)]
        self.drop = Dropout(c.layer.dropout)
        if c.use_order:
            self.ranks = self.param("ranks", order_table, (ORDER_ROWS, width))
        if c.tags:
            self.tags = self.param("tags", init, (c.tags, width))
            self.flip = Dense(1)

    def _embed(self, ids: Array) -> Array:
        return jnp.take(self.words, ids, axis=0) * self.config.layer.width**0.5

    def _logits(self, x: Array) -> Array:
        flat = x.reshape(-1, x.shape[-1]) @ self.words.T + self.output_bias
        return flat.reshape(*x.shape[:-1], -1)

    def _encode(self, batch: OrderedBatch, rows: Array | None) -> tuple[Array, Array]:
        ids, width = batch["ids"], self.config.layer.width
        x = self._embed(ids) + sinusoids(ids.shape[1], width)
        if self.config.tags:
            x += (
                jnp.take(self.tags, batch["tags"], axis=0)
                * (batch["tags"] > 0)[..., None]
                * width**0.5
            )
        x, bias = self.drop(x, rows), padding_bias(ids != PAD)
        for layer in self.encoder:
            x = layer(x, bias, rows=rows)[0]
        return x, bias

    def _memories(self, encoded: Array, batch: OrderedBatch) -> list[KeyValue]:
        if self.config.use_order:
            encoded += jnp.take(self.ranks, batch["order"], axis=0)
        return [layer.cross.project(encoded) for layer in self.decoder]

    def _sizes(self, tokens: Array) -> Array:
        """Returns how far each output subword advances the position."""
        return jnp.ones_like(tokens)

    def _placing(self, batch: OrderedBatch, length: int) -> Array:
        """Returns the table [1, T, D] of position encodings that `_places` reads."""
        return jnp.asarray(sinusoids(length, self.config.layer.width))[None]

    def _places(self, placing: Array, read: Array) -> Array:
        """Returns the output's position encodings, given `read`, the running sum of `_sizes`."""
        return placing[0, read - 1]

    def __call__(self, batch: OrderedBatch, rows: Array | None = None) -> Output:
        encoded, memory_bias = self._encode(batch, rows)
        previous = jnp.pad(batch["targets"], ((0, 0), (1, 0)), constant_values=BOS)[:, :-1]
        length = previous.shape[1]
        places = self._places(self._placing(batch, length), self._sizes(previous).cumsum(1))
        x = self.drop(self._embed(previous) + places, rows)
        for layer, memory in zip(self.decoder, self._memories(encoded, batch), strict=True):
            x, _, weights = layer(x, causal_bias(length), (memory, memory_bias), rows=rows)
        if self.config.tags and self.is_initializing():
            self.flip_logit(batch)
        return Output(self._logits(x), weights.mean(1))

    def log_probs(self, batch: OrderedBatch, rows: Array | None = None) -> Array:
        """Returns the log-probability [B, T] of each target subword."""
        return -cross_entropy(self(batch, rows).logits, batch["targets"])

    def flip_logit(self, batch: OrderedBatch) -> Array:
        """Returns SOW's log-odds [B] that a paraphrase swaps the input's placeholders."""
        return self.flip(self._encode(batch, None)[0][:, 0])[:, 0]

    def start(self, batch: OrderedBatch, beams: int, length: int) -> tuple[Any, Any]:
        encoded, bias = self._encode(batch, None)
        cache, visible = kv.start(self._memories(encoded, batch), bias, beams, length)
        read = jnp.zeros((len(encoded), beams), jnp.int32)
        return (cache, self._placing(batch, length)), (visible, read)

    def step(self, shared: Any, own: Any, tokens: Array, position: Array) -> tuple[Array, Any, Any]:
        (cache, placing), (visible, read) = shared, own
        visible, bias = kv.claim(visible, position)
        read += self._sizes(tokens)
        x, written = self._embed(tokens) + self._places(placing, read), []
        for layer, memory, past in zip(self.decoder, cache.memories, cache.written, strict=True):
            x, new, _ = layer(x, bias, (memory, cache.memory_bias), (past, position))
            written.append(new)
        return self._logits(x), (cache._replace(written=written), placing), (visible, read)
