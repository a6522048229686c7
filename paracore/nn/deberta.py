"""DeBERTa-v3 as a sequence classifier, and its loader."""

import dataclasses
import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import linen as nn

from paracore.errors import InputError
from paracore.nn.bert import read_dense, read_norm
from paracore.nn.layers import Array, Dense, segment_bias
from paracore.runtime import hub

_ARCHITECTURE = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "share_att_key": True,
}


@dataclasses.dataclass(frozen=True)
class DebertaConfig:
    vocab_size: int
    width: int
    layers: int
    heads: int
    inner_width: int
    distance_buckets: int
    max_distance: int
    epsilon: float
    classes: int


def _distance_rows(config: DebertaConfig, length: int) -> np.ndarray:
    """Returns the embedding row for each distance from `length - 1` down to `1 - length`.

    Near distances have a row each, and far ones share rows by their logarithm.
    """
    distance, exact = np.arange(length - 1, -length, -1), config.distance_buckets // 2
    far = np.log(np.maximum(np.abs(distance), 1) / exact)
    far = np.ceil(far / np.log((config.max_distance - 1) / exact) * (exact - 1)) + exact
    bucket = np.where(np.abs(distance) <= exact, distance, np.sign(distance) * far).astype(int)
    return np.clip(bucket + config.distance_buckets, 0, 2 * config.distance_buckets - 1)


def _skewed(scores: Array) -> Array:
    """Maps [..., S, 2S - 1] to [..., S, S], where [i, j] is the input's [i, j - i + S - 1]."""
    *batch, length, distances = scores.shape
    flat = scores.reshape(*batch, -1)[..., length - 1 : length - 1 + length * (distances - 1)]
    return flat.reshape(*batch, length, distances - 1)[..., :length]


class _Layer(nn.Module):
    """A layer whose attention sums content-content, content-distance and distance-content terms."""

    config: DebertaConfig

    @nn.compact
    def __call__(self, x: Array, bias: Array, places: int | None) -> Array:
        """Returns the output at the first `places` positions, or at all if `places` is None."""
        c, (rows, length, _) = self.config, x.shape
        query, key, value = (
            Dense(c.width, name=name)(x).reshape(rows, length, c.heads, -1).swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        shape = (2 * c.distance_buckets, c.heads, c.width // c.heads)
        distance_queries, distance_keys = (
            self.param(name, nn.initializers.zeros, shape)[_distance_rows(c, length)]
            for name in ("distance_queries", "distance_keys")
        )
        scores = query @ key.swapaxes(2, 3)
        scores += _skewed(jnp.einsum("bhsd,rhd->bhsr", query, distance_keys))
        scores += _skewed(jnp.einsum("bhsd,rhd->bhsr", key, distance_queries[::-1])).swapaxes(2, 3)
        weights = jax.nn.softmax(scores[:, :, :places] / math.sqrt(3 * shape[-1]) + bias)
        mixed = (weights @ value).swapaxes(1, 2).reshape(rows, -1, c.width)
        x = x[:, :places] + Dense(c.width, name="out")(mixed)
        x = nn.LayerNorm(c.epsilon, name="attention_norm")(x)
        inner = nn.gelu(Dense(c.inner_width, name="expand")(x), approximate=False)
        return nn.LayerNorm(c.epsilon, name="output_norm")(x + Dense(c.width, name="shrink")(inner))


class Deberta(nn.Module):
    config: DebertaConfig

    @nn.compact
    def __call__(
        self, ids: Array, segments: Array, added: Array | float = 0.0, places: int | None = 1
    ) -> Array:
        """Returns logits [B, places, classes], of which those at a text's first subword count.

        `segments` numbers the texts in each row, with 0 for padding. `added` is added to the
        input embeddings. If `places` is None, every position has logits.
        """
        c = self.config
        x = nn.Embed(c.vocab_size, c.width, name="words")(ids)
        x = nn.LayerNorm(c.epsilon, name="input_norm")(x) + added
        for index in range(c.layers):
            own = places if index == c.layers - 1 else None
            x = _Layer(c, name=f"layer_{index}")(x, segment_bias(segments[:, :own], segments), own)
        pooled = nn.gelu(Dense(c.width, name="pool")(x), approximate=False)
        return Dense(c.classes, name="classify")(pooled)


def _read_layer(
    tensors: dict[str, np.ndarray], at: str, distances: np.ndarray, heads: int
) -> dict[str, Any]:
    layer: dict[str, Any] = {
        **{
            n: read_dense(tensors, f"{at}.attention.self.{n}_proj")
            for n in ("query", "key", "value")
        },
        "out": read_dense(tensors, f"{at}.attention.output.dense"),
        "attention_norm": read_norm(tensors, f"{at}.attention.output.LayerNorm"),
        "expand": read_dense(tensors, f"{at}.intermediate.dense"),
        "shrink": read_dense(tensors, f"{at}.output.dense"),
        "output_norm": read_norm(tensors, f"{at}.output.LayerNorm"),
    }
    # Distances are projected once, here, so an adapter on `query` or `key` affects only content.
    for name, dense in (("distance_queries", layer["query"]), ("distance_keys", layer["key"])):
        layer[name] = (distances @ dense["kernel"] + dense["bias"]).reshape(
            len(distances), heads, -1
        )
    return layer


def load_deberta(model: str) -> tuple[Deberta, dict[str, Any]]:
    raw = hub.read_config(model)
    if any(raw.get(name) != value for name, value in _ARCHITECTURE.items()):
        raise InputError(f"{model} is not a DeBERTa-v3 model")
    tensors = {name.removeprefix("deberta."): x for name, x in hub.read_tensors(model).items()}
    if "classifier.weight" not in tensors:
        raise InputError(f"{model} has no classification head")
    config = DebertaConfig(
        vocab_size=raw["vocab_size"],
        width=raw["hidden_size"],
        layers=raw["num_hidden_layers"],
        heads=raw["num_attention_heads"],
        inner_width=raw["intermediate_size"],
        distance_buckets=raw["position_buckets"],
        max_distance=raw["max_position_embeddings"],
        epsilon=raw["layer_norm_eps"],
        classes=len(tensors["classifier.bias"]),
    )
    table, norm = tensors["encoder.rel_embeddings.weight"], read_norm(tensors, "encoder.LayerNorm")
    spread = np.sqrt(table.var(-1, keepdims=True) + config.epsilon)  # JAX would have to compile.
    distances = (table - table.mean(-1, keepdims=True)) / spread * norm["scale"] + norm["bias"]
    params: dict[str, Any] = {
        "words": {"embedding": tensors["embeddings.word_embeddings.weight"]},
        "input_norm": read_norm(tensors, "embeddings.LayerNorm"),
        "pool": read_dense(tensors, "pooler.dense"),
        "classify": read_dense(tensors, "classifier"),
    }
    for index in range(config.layers):
        at = f"encoder.layer.{index}"
        params[f"layer_{index}"] = _read_layer(tensors, at, distances, config.heads)
    return Deberta(config), params
