"""Layers shared by every transformer here."""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import linen as nn

from paracore.nn import int8, lora
from paracore.nn.layout import TURNED, turned_matmul
from paracore.nn.precision import BACKWARD, matmul

Array = jax.Array
# Keys are [B, heads, head width, length] and values [B, heads, length, head width], as multiplied.
KeyValue = tuple[Array, Array]
MASKED = -1e9


class Dense(nn.Module):
    """A linear map, plus a low-rank term when `lora.attach` has added one to its parameters."""

    features: int
    use_bias: bool = True
    kernel_init: nn.initializers.Initializer = nn.initializers.xavier_uniform()

    @nn.compact
    def __call__(self, x: Array) -> Array:
        flat = x.reshape(-1, x.shape[-1])
        if self.has_variable("params", int8.INT8):
            y = int8.matmul(flat, self.get_variable("params", int8.INT8))
        elif self.has_variable("params", TURNED):
            y = turned_matmul(flat, self.get_variable("params", TURNED))
        else:
            kernel = self.param("kernel", self.kernel_init, (x.shape[-1], self.features))
            y = matmul(flat, kernel, self.get_variable("params", BACKWARD))
        if self.has_variable("params", "down"):
            y += lora.product(flat, *(self.get_variable("params", name) for name in ("down", "up")))
        if self.use_bias:
            y += self.param("bias", nn.initializers.zeros, (self.features,))
        return y.reshape(*x.shape[:-1], self.features)


class Dropout(nn.Module):
    """Dropout whose mask depends on each row's place in the whole batch, not on its device.

    `rows` holds those places; None turns dropout off. The mask is an integer hash of the
    element's index, which costs far less on a CPU than drawing from JAX's generator.
    """

    rate: float

    def __call__(self, x: Array, rows: Array | None) -> Array:
        if rows is None or not self.rate:
            return x
        size = math.prod(x.shape[1:])
        bits = rows.astype(jnp.uint32)[:, None] * size + jnp.arange(size, dtype=jnp.uint32)
        bits += jax.random.bits(self.make_rng("dropout"), dtype=jnp.uint32)
        for multiplier in (0x85EBCA6B, 0xC2B2AE35):
            bits = (bits ^ (bits >> 15)) * jnp.uint32(multiplier)
        keep = bits.reshape(x.shape) >= jnp.uint32(int(self.rate * 2**32))
        return jnp.where(keep, x / (1 - self.rate), 0)


class Attention(nn.Module):
    """Multi-head attention. Keys and values are projected separately, so they can be cached."""

    width: int
    heads: int
    head_width: int
    use_bias: bool = True
    scaled: bool = True
    dropout: float = 0.0

    def setup(self) -> None:
        inner = self.heads * self.head_width
        self.query = Dense(inner, self.use_bias)
        self.key = Dense(inner, self.use_bias)
        self.value = Dense(inner, self.use_bias)
        self.out = Dense(self.width, self.use_bias)
        self.drop = Dropout(self.dropout)

    def _split(self, x: Array) -> Array:
        return x.reshape(*x.shape[:2], self.heads, self.head_width).swapaxes(1, 2)

    def project(self, memory: Array) -> KeyValue:
        return self._split(self.key(memory)).swapaxes(2, 3), self._split(self.value(memory))

    def __call__(
        self, x: Array, memory: KeyValue, bias: Array, rows: Array | None = None
    ) -> tuple[Array, Array]:
        """Returns the output [B, T, D] and the weights before dropout [B, heads, T, S]."""
        query = self._split(self.query(x))
        if self.scaled:
            query /= math.sqrt(self.head_width)
        weights = jax.nn.softmax(jnp.einsum("bhtd,bhds->bhts", query, memory[0]) + bias)
        mixed = jnp.einsum("bhts,bhsd->bhtd", self.drop(weights, rows), memory[1])
        return self.out(mixed.swapaxes(1, 2).reshape(*x.shape[:2], -1)), weights


class SubwordBias(NamedTuple):
    """A logit bias that a model puts on a few subwords in each row."""

    subwords: Array  # [B, N]
    values: Array  # [B, T, N]

    def of(self, subwords: Array) -> Array:
        """Returns the logit bias [B, T, S] of the given subwords [B, S]."""
        return self.values @ (self.subwords[..., None] == subwords[:, None])

    def added_to(self, logits: Array) -> Array:
        return jax.vmap(lambda row, ids, own: row.at[:, ids].add(own))(logits, *self)


def padding_bias(mask: Array) -> Array:
    """Turns a mask [B, S] of the real positions into an attention bias [B, 1, 1, S]."""
    return jnp.where(mask, 0.0, MASKED)[:, None, None, :]


def segment_bias(queries: Array, keys: Array) -> Array:
    """Returns a bias [B, 1, T, S] that keeps attention within each example of a packed row."""
    return jnp.where(queries[:, :, None] == keys[:, None], 0.0, MASKED)[:, None]


def causal_bias(length: int) -> Array:
    """Returns a bias [1, T, T] that lets a position attend only to itself and earlier ones."""
    return jnp.where(jnp.tri(length, dtype=bool), 0.0, MASKED)[None]


def cross_entropy(logits: Array, labels: Array) -> Array:
    """Returns the negative log-probability of each label."""
    picked = jnp.take_along_axis(logits, labels[..., None], axis=-1)[..., 0]
    return jax.nn.logsumexp(logits, axis=-1) - picked
