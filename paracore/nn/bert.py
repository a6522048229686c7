"""The BERT and RoBERTa encoder, and its loader."""

import dataclasses
from typing import Any

import jax.numpy as jnp
import numpy as np
import tokenizers
from flax import linen as nn

from paracore.errors import InputError
from paracore.nn.layers import Array, Attention, Dense, padding_bias
from paracore.runtime import hub

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@dataclasses.dataclass(frozen=True)
class BertConfig:
    vocab_size: int
    width: int
    layers: int
    heads: int
    inner_width: int
    positions: int
    segments: int
    epsilon: float


class _Layer(nn.Module):
    config: BertConfig

    @nn.compact
    def __call__(self, x: Array, bias: Array) -> Array:
        c = self.config
        attention = Attention(c.width, c.heads, c.width // c.heads, name="attention")
        x = x + attention(x, attention.project(x), bias)[0]
        x = nn.LayerNorm(c.epsilon, name="attention_norm")(x)
        inner = nn.gelu(Dense(c.inner_width, name="expand")(x), approximate=False)
        return nn.LayerNorm(c.epsilon, name="output_norm")(x + Dense(c.width, name="shrink")(inner))


class Bert(nn.Module):
    config: BertConfig

    @nn.compact
    def __call__(
        self, ids: Array, mask: Array, segments: Array | None = None, extra: Array | None = None
    ) -> list[Array]:
        """Returns each layer's output [B, S, D]. `extra` is added to the input embeddings."""
        c = self.config
        segments = jnp.zeros_like(ids) if segments is None else segments
        x = nn.Embed(c.vocab_size, c.width, name="words")(ids)
        x += nn.Embed(c.positions, c.width, name="positions")(jnp.arange(ids.shape[1]))
        x += nn.Embed(c.segments, c.width, name="segments")(segments)
        x = nn.LayerNorm(c.epsilon, name="input_norm")(x)
        if extra is not None:
            x += extra
        states = []
        for index in range(c.layers):
            x = _Layer(c, name=f"layer_{index}")(x, padding_bias(mask))
            states.append(x)
        return states


def read_dense(tensors: dict[str, np.ndarray], name: str) -> dict[str, np.ndarray]:
    return {"kernel": tensors[f"{name}.weight"].T, "bias": tensors[f"{name}.bias"]}


def read_norm(tensors: dict[str, np.ndarray], name: str) -> dict[str, np.ndarray]:
    return {"scale": tensors[f"{name}.weight"], "bias": tensors[f"{name}.bias"]}


def load_encoder(model: str) -> tuple[Bert, dict[str, Any]]:
    raw = hub.read_config(model)
    kind = raw.get("model_type")
    if kind not in ("bert", "roberta") or raw["hidden_act"] != "gelu":
        raise InputError(f"{model} is not a BERT or RoBERTa model with GELU (its type is {kind})")
    tensors = {
        name.removeprefix(f"{kind}.").replace(".gamma", ".weight").replace(".beta", ".bias"): value
        for name, value in hub.read_tensors(model).items()
    }
    first_position = raw["pad_token_id"] + 1 if kind == "roberta" else 0
    config = BertConfig(
        vocab_size=raw["vocab_size"],
        width=raw["hidden_size"],
        layers=raw["num_hidden_layers"],
        heads=raw["num_attention_heads"],
        inner_width=raw["intermediate_size"],
        positions=raw["max_position_embeddings"] - first_position,
        segments=raw["type_vocab_size"],
        epsilon=raw["layer_norm_eps"],
    )
    positions = tensors["embeddings.position_embeddings.weight"][first_position:]
    params: dict[str, Any] = {
        "words": {"embedding": tensors["embeddings.word_embeddings.weight"]},
        "positions": {"embedding": positions},
        "segments": {"embedding": tensors["embeddings.token_type_embeddings.weight"]},
        "input_norm": read_norm(tensors, "embeddings.LayerNorm"),
    }
    for index in range(config.layers):
        at = f"encoder.layer.{index}"
        params[f"layer_{index}"] = {
            "attention": {
                **{
                    n: read_dense(tensors, f"{at}.attention.self.{n}")
                    for n in ("query", "key", "value")
                },
                "out": read_dense(tensors, f"{at}.attention.output.dense"),
            },
            "attention_norm": read_norm(tensors, f"{at}.attention.output.LayerNorm"),
            "expand": read_dense(tensors, f"{at}.intermediate.dense"),
            "shrink": read_dense(tensors, f"{at}.output.dense"),
            "output_norm": read_norm(tensors, f"{at}.output.LayerNorm"),
        }
    return Bert(config), params


def load_tokenizer(model: str) -> tokenizers.Tokenizer:
    """Returns the model's tokenizer, set not to truncate and to read tokens like [SEP] as text."""
    tokenizer = tokenizers.Tokenizer.from_file(str(hub.model_file(model, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer
