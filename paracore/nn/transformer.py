"""The post-norm transformer layer of the models that are trained from scratch."""

import dataclasses

import jax.numpy as jnp
import numpy as np
from flax import linen as nn

from paracore.nn import cache as kv
from paracore.nn.layers import Array, Attention, Dense, Dropout, KeyValue


@dataclasses.dataclass(frozen=True)
class LayerConfig:
    width: int = 256
    inner_width: int = 256
    heads: int = 8
    dropout: float = 0.1


def uniform_within(bound: float) -> nn.initializers.Initializer:
    def init(key: Array, shape: tuple[int, ...], dtype: type = jnp.float32) -> Array:
        return nn.initializers.uniform(2 * bound)(key, shape, dtype) - bound

    return init  # type: ignore[return-value]


def sinusoids(length: int, width: int) -> np.ndarray:
    """Returns position encodings [length, D]: all the sines, then all the cosines."""
    angles = np.arange(length)[:, None] / np.geomspace(1, 10_000, width // 2)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)


class Layer(nn.Module):
    """An encoder layer or, when given a memory, a decoder layer."""

    config: LayerConfig

    def setup(self) -> None:
        c = self.config
        self.attention = Attention(c.width, c.heads, c.width // c.heads, dropout=c.dropout)
        self.cross = Attention(c.width, c.heads, c.width // c.heads, dropout=c.dropout)
        self.expand = Dense(c.inner_width, kernel_init=uniform_within(c.width**-0.5))
        self.shrink = Dense(c.width, kernel_init=uniform_within(c.inner_width**-0.5))
        self.attention_norm = nn.LayerNorm(1e-5)
        self.cross_norm = nn.LayerNorm(1e-5)
        self.output_norm = nn.LayerNorm(1e-5)
        self.drop = Dropout(c.dropout)

    def __call__(
        self,
        x: Array,
        bias: Array,
        memory: tuple[KeyValue, Array] | None = None,
        past: tuple[KeyValue, Array] | None = None,
        rows: Array | None = None,
    ) -> tuple[Array, KeyValue, Array]:
        """Returns the output, its own keys and values, and its last attention's weights."""
        own = self.attention.project(x)
        if past is not None:
            own = kv.write(past[0], own, past[1])
        attended, weights = self.attention(x, own, bias, rows)
        x = self.attention_norm(x + self.drop(attended, rows))
        if memory is not None:
            attended, weights = self.cross(x, *memory, rows)
            x = self.cross_norm(x + self.drop(attended, rows))
        inner = self.drop(nn.relu(self.expand(x)), rows)
        return self.output_norm(x + self.drop(self.shrink(inner), rows)), own, weights
