"""GPT-2, for scoring text, and its loader."""

import dataclasses
from typing import Any

import jax.numpy as jnp
import numpy as np
from flax import linen as nn

from paracore.errors import InputError
from paracore.nn import hub
from paracore.nn.layers import Array, Attention, Dense, causal_bias


@dataclasses.dataclass(frozen=True)
class Gpt2Config:
    vocab_size: int
    positions: int
    width: int
    heads: int
    layers: int
    epsilon: float
    start_id: int


class _Layer(nn.Module):
    config: Gpt2Config

    @nn.compact
    def __call__(self, x: Array) -> Array:
        c = self.config
        attention = Attention(c.width, c.heads, c.width // c.heads, name="attention")
        normed = nn.LayerNorm(c.epsilon, name="ln_1")(x)
        x += attention(normed, attention.project(normed), causal_bias(x.shape[1]))[0]
        inner = Dense(4 * c.width, name="expand")(nn.LayerNorm(c.epsilon, name="ln_2")(x))
        return x + Dense(c.width, name="shrink")(nn.gelu(inner))


class Gpt2(nn.Module):
    config: Gpt2Config

    @nn.compact
    def __call__(self, ids: Array) -> Array:
        """The logits [B, T, V] of each next piece. Padding must come last."""
        c = self.config
        words = nn.Embed(c.vocab_size, c.width, name="words")
        x = words(ids) + nn.Embed(c.positions, c.width, name="places")(jnp.arange(ids.shape[1]))
        for index in range(c.layers):
            x = _Layer(c, name=f"layer_{index}")(x)
        flat = nn.LayerNorm(c.epsilon, name="ln_f")(x).reshape(-1, c.width)
        return words.attend(flat).reshape(*ids.shape, -1)


def load_gpt2(model: str) -> tuple[Gpt2, dict[str, Any]]:
    raw = hub.read_config(model)
    if raw.get("model_type") != "gpt2" or raw.get("n_inner"):
        raise InputError(f"{model} is not a GPT-2 model of the usual shape")
    sizes = ("vocab_size", "n_positions", "n_embd", "n_head", "n_layer")
    config = Gpt2Config(*(raw[n] for n in (*sizes, "layer_norm_epsilon", "bos_token_id")))
    tensors = {n.removeprefix("transformer."): t for n, t in hub.read_tensors(model).items()}

    def read(at: str, weight: str = "kernel") -> dict[str, np.ndarray]:
        return {weight: tensors[f"{at}.weight"], "bias": tensors[f"{at}.bias"]}

    params: dict[str, Any] = {
        "words": {"embedding": tensors["wte.weight"]},
        "places": {"embedding": tensors["wpe.weight"]},
        "ln_f": read("ln_f", "scale"),
    }
    for index in range(config.layers):
        at = f"h.{index}"
        joined = {n: np.split(t, 3, axis=-1) for n, t in read(f"{at}.attn.c_attn").items()}
        attention = {
            name: {n: np.ascontiguousarray(thirds[third]) for n, thirds in joined.items()}
            for third, name in enumerate(("query", "key", "value"))
        }
        params[f"layer_{index}"] = {
            "attention": attention | {"out": read(f"{at}.attn.c_proj")},
            "expand": read(f"{at}.mlp.c_fc"),
            "shrink": read(f"{at}.mlp.c_proj"),
            **{name: read(f"{at}.{name}", "scale") for name in ("ln_1", "ln_2")},
        }
    return Gpt2(config), params
