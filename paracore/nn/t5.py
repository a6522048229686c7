"""T5, in its original and its gated (v1.1, Flan) form, and its loader."""

import dataclasses
from typing import Any, TypedDict, cast

import jax
import jax.numpy as jnp
import numpy as np
from flax import linen as nn

from paracore.errors import InputError
from paracore.nn import cache as kv
from paracore.nn import int8
from paracore.nn.layers import (
    Array,
    Attention,
    Dense,
    KeyValue,
    SubwordBias,
    causal_bias,
    cross_entropy,
    padding_bias,
    segment_bias,
)
from paracore.nn.layout import HEAD, turned_matmul
from paracore.runtime import hub
from paracore.text.t5_vocabulary import EOS, PAD

Added = Array | float  # What a subclass adds to the embeddings of the subwords.


@dataclasses.dataclass(frozen=True)
class T5Config:
    vocab_size: int
    width: int
    inner_width: int
    heads: int
    head_width: int
    encoder_layers: int
    decoder_layers: int
    distance_buckets: int
    max_distance: int
    epsilon: float
    gated: bool
    tied: bool
    scale_output: bool


class T5Batch(TypedDict, total=False):
    """Each array has a row for each example, padded with zeros."""

    ids: Array  # [B, S]: the input's subwords.
    targets: Array  # [B, T]: the output's subwords, for scoring and training.
    ids_segments: Array  # [B, S], if rows are packed: the number of each subword's example.
    targets_segments: Array  # [B, T], if rows are packed: the same numbers for the targets.
    encoded: Array  # [B, S, D], if the encoder has already run: its output.


def shifted(targets: Array) -> Array:
    """Returns the decoder's input: `targets` shifted right by one position."""
    return jnp.pad(targets, ((0, 0), (1, 0)))[:, :-1]


def _separation(batch: T5Batch, queries: str, keys: str) -> Added:
    """Returns the attention bias that keeps the examples of a packed row apart."""
    if "ids_segments" not in batch:
        return 0.0
    segments = cast(dict[str, Array], batch)
    return segment_bias(segments[f"{queries}_segments"], segments[f"{keys}_segments"])


class _Table(nn.Module):
    """An embedding table whose last rows an adapter may replace."""

    config: T5Config

    def setup(self) -> None:
        shape = (self.config.vocab_size, self.config.width)
        self.embedding = self.param("embedding", nn.initializers.normal(1.0), shape)

    def __call__(self, ids: Array) -> Array:
        vectors = jnp.take(self.embedding, ids, axis=0)
        if not self.has_variable("params", "rows"):
            return vectors
        rows: Array = self.get_variable("params", "rows")
        offset = ids - (self.config.vocab_size - len(rows))
        return jnp.where(offset[..., None] >= 0, jax.nn.one_hot(offset, len(rows)) @ rows, vectors)


class _DistanceBias(nn.Module):
    config: T5Config
    bidirectional: bool

    @nn.compact
    def __call__(self, length: int) -> Array:
        """Returns the bias [heads, query, key]. Far distances share buckets on a log scale."""
        c = self.config
        table = self.param("table", nn.initializers.normal(1.0), (c.distance_buckets, c.heads))
        ahead = np.arange(length) - np.arange(length)[:, None]
        count = c.distance_buckets // 2 if self.bidirectional else c.distance_buckets
        distance = np.abs(ahead) if self.bidirectional else np.maximum(-ahead, 0)
        exact = count // 2
        far = np.log(np.maximum(distance, 1) / exact) / np.log(c.max_distance / exact)
        shared = np.minimum(exact + (far * (count - exact) + 1e-6).astype(int), count - 1)
        buckets = np.where(distance < exact, distance, shared)
        return jnp.take(table.T, buckets + count * (self.bidirectional & (ahead > 0)), axis=1)


class _Layer(nn.Module):
    config: T5Config

    def setup(self) -> None:
        c = self.config
        self.attention = Attention(c.width, c.heads, c.head_width, use_bias=False, scaled=False)
        self.cross = Attention(c.width, c.heads, c.head_width, use_bias=False, scaled=False)
        self.attention_norm = nn.RMSNorm(c.epsilon)
        self.cross_norm = nn.RMSNorm(c.epsilon)
        self.output_norm = nn.RMSNorm(c.epsilon)
        self.expand = Dense(c.inner_width, use_bias=False)
        self.gate = Dense(c.inner_width, use_bias=False)
        self.shrink = Dense(c.width, use_bias=False)

    def __call__(
        self,
        x: Array,
        bias: Array,
        memory: tuple[KeyValue, Array] | None = None,
        past: tuple[KeyValue, Array] | None = None,
    ) -> tuple[Array, KeyValue]:
        """`memory` comes with its bias, and `past` keys and values with the step's position."""
        normed = self.attention_norm(x)
        own = self.attention.project(normed)
        if past is not None:
            own = kv.write(past[0], own, past[1])
        x += self.attention(normed, own, bias)[0]
        if memory is not None:
            x += self.cross(self.cross_norm(x), *memory)[0]
        normed = self.output_norm(x)
        inner = self.expand(normed)
        inner = inner * nn.gelu(self.gate(normed)) if self.config.gated else nn.relu(inner)
        return x + self.shrink(inner), own


class T5(nn.Module):
    config: T5Config

    def setup(self) -> None:
        c = self.config
        self.words = _Table(c)
        self.output_words = _Table(c)
        self.encoder = [_Layer(c) for _ in range(c.encoder_layers)]
        self.decoder = [_Layer(c) for _ in range(c.decoder_layers)]
        self.encoder_distance = _DistanceBias(c, bidirectional=True)
        self.decoder_distance = _DistanceBias(c, bidirectional=False)
        self.encoder_norm = nn.RMSNorm(c.epsilon)
        self.decoder_norm = nn.RMSNorm(c.epsilon)

    def encode(self, batch: T5Batch) -> Array:
        ids = batch["ids"]
        x = self.words(ids) + self._features(batch)
        bias = padding_bias(ids != PAD) + self.encoder_distance(ids.shape[1])
        bias += _separation(batch, "ids", "ids")
        for layer in self.encoder:
            x, _ = layer(x, bias)
        return self.encoder_norm(x)

    def _features(self, batch: T5Batch) -> Added:
        return 0.0

    def _memories(self, batch: T5Batch) -> tuple[list[KeyValue], Array]:
        x = batch["encoded"] if "encoded" in batch else self.encode(batch)
        return [layer.cross.project(x) for layer in self.decoder], padding_bias(batch["ids"] != PAD)

    def _finish(self, x: Array) -> Array:
        return self.decoder_norm(x) * (self.config.width**-0.5 if self.config.scale_output else 1)

    def _output_table(self) -> _Table:
        return self.words if self.config.tied else self.output_words

    def output_vectors(self, ids: Array) -> Array:
        """A subword's logit is the product of its vector with a decoder state."""
        return self._output_table()(ids)

    def logits(self, states: Array) -> Array:
        """Returns the logits over the whole vocabulary. Any adapter must have been merged."""
        flat = states.reshape(-1, states.shape[-1])
        if head := self.variables["params"].get(HEAD, {}).get(int8.INT8):
            flat = int8.matmul(flat, head)
        else:
            flat = turned_matmul(flat, self._output_table().embedding)
        return flat.reshape(*states.shape[:-1], -1)

    def __call__(self, batch: T5Batch, added: Added = 0.0) -> Array:
        """Returns the decoder states [B, T, D] that predict the batch's `targets`."""
        memories, memory_bias = self._memories(batch)
        previous = shifted(batch["targets"])
        x = self.words(jnp.where(previous == EOS, PAD, previous)) + added  # An example follows EOS.
        bias = causal_bias(x.shape[1]) + self.decoder_distance(x.shape[1])
        bias += _separation(batch, "targets", "targets")
        memory_bias += _separation(batch, "targets", "ids")
        for layer, memory in zip(self.decoder, memories, strict=True):
            x, _ = layer(x, bias, (memory, memory_bias))
        return self._finish(x)

    def states(self, batch: T5Batch) -> tuple[Array, SubwordBias | None]:
        """Returns the decoder states that predict the batch's targets, and any logit bias."""
        return self(batch), None

    def log_probs(self, batch: T5Batch) -> Array:
        """Returns the log-probability [B, T] of each target subword."""
        states, bias = self.states(batch)
        logits = self.logits(states)
        return -cross_entropy(bias.added_to(logits) if bias else logits, batch["targets"])

    def start(self, batch: T5Batch, beams: int, length: int) -> tuple[Any, Any]:
        return kv.start(*self._memories(batch), beams, length)

    def step(self, shared: Any, own: Any, tokens: Array, position: Array) -> tuple[Array, Any, Any]:
        states, cache, own = self._decode(shared, own, self.words(tokens), position)
        return self.logits(states), cache, own

    def _decode(
        self, cache: kv.Cache, visible: Array, x: Array, position: Array
    ) -> tuple[Array, kv.Cache, Array]:
        _, beams, slots = visible.shape
        visible, bias = kv.claim(visible, position)
        distance = self.decoder_distance(slots // beams)[:, position]
        bias += jnp.repeat(distance, beams, axis=1)[:, None]
        written = []
        for layer, memory, past in zip(self.decoder, cache.memories, cache.written, strict=True):
            x, own = layer(x, bias, (memory, cache.memory_bias), (past, position))
            written.append(own)
        return self._finish(x), cache._replace(written=written), visible


def _read_layer(tensors: dict[str, np.ndarray], at: str, gated: bool) -> dict[str, Any]:
    def dense(name: str) -> dict[str, np.ndarray]:
        return {"kernel": tensors[f"{at}.{name}.weight"].T}

    attentions = {"attention": "SelfAttention"}
    if at.startswith("decoder"):
        attentions["cross"] = "EncDecAttention"
    layer: dict[str, Any] = {}
    for index, (ours, theirs) in enumerate(attentions.items()):
        layer[ours] = {
            n: dense(f"{index}.{theirs}.{n[0]}") for n in ("query", "key", "value", "out")
        }
    for index, name in enumerate([*attentions, "output"]):
        layer[f"{name}_norm"] = {"scale": tensors[f"{at}.{index}.layer_norm.weight"]}
    names = {"gate": "wi_0", "expand": "wi_1"} if gated else {"expand": "wi"}
    for ours, theirs in {**names, "shrink": "wo"}.items():
        layer[ours] = dense(f"{len(attentions)}.DenseReluDense.{theirs}")
    return layer


def load_t5(model: str) -> tuple[T5, dict[str, Any]]:
    raw = hub.read_config(model)
    feed_forward = raw.get("feed_forward_proj", "relu")
    if raw.get("model_type") != "t5" or feed_forward not in ("relu", "gated-gelu"):
        raise InputError(f"{model} is not a T5 model with a ReLU or gated GELU feed-forward layer")
    tensors = hub.read_tensors(model)
    head = tensors.get("lm_head.weight")
    config = T5Config(
        vocab_size=raw["vocab_size"],
        width=raw["d_model"],
        inner_width=raw["d_ff"],
        heads=raw["num_heads"],
        head_width=raw["d_kv"],
        encoder_layers=raw["num_layers"],
        decoder_layers=raw.get("num_decoder_layers") or raw["num_layers"],
        distance_buckets=raw["relative_attention_num_buckets"],
        max_distance=raw.get("relative_attention_max_distance", 128),
        epsilon=raw["layer_norm_epsilon"],
        gated=feed_forward != "relu",
        tied=head is None or np.array_equal(head, tensors["shared.weight"]),
        scale_output=raw.get("scale_decoder_outputs", raw.get("tie_word_embeddings", True)),
    )
    params: dict[str, Any] = {"words": {"embedding": tensors["shared.weight"]}}
    if not config.tied:
        params[HEAD] = {"embedding": head}
    for stack, layers in (("encoder", config.encoder_layers), ("decoder", config.decoder_layers)):
        table = tensors[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        params[f"{stack}_distance"] = {"table": table}
        params[f"{stack}_norm"] = {"scale": tensors[f"{stack}.final_layer_norm.weight"]}
        for index in range(layers):
            at = f"{stack}.block.{index}.layer"
            params[f"{stack}_{index}"] = _read_layer(tensors, at, config.gated)
    return T5(config), params
