"""The losses of the paper's transformer."""

from typing import Any

import jax
import jax.numpy as jnp

from paracore import batching
from paracore.nn.layers import Array, cross_entropy
from paracore.text.vocabulary import PAD
from paracore.training.task import Noise, Params
from sowreap_jax.network import OrderedTransformer, Output


def initial_params(network: OrderedTransformer, seed: int) -> Params:
    batch = batching.stack([{name: [0] for name in ("ids", "tags", "order", "targets")}], 1, 2)
    return jax.jit(network.init)(jax.random.key(seed), batch)["params"]


def likelihood(
    network: OrderedTransformer, params: Params, batch: Any, noise: Noise | None
) -> tuple[Array, Array, Output]:
    """The summed negative log-likelihood, the mask of real target pieces, and the output."""
    rngs = noise and {"dropout": noise.key}
    output: Any = network.apply({"params": params}, batch, noise and noise.rows, rngs=rngs)
    real = batch["targets"] != PAD
    return (cross_entropy(output.logits, batch["targets"]) * real).sum(), real, output


def coverage_loss(attention: Array, real: Array) -> Array:
    """See et al.'s: at each real step, the overlap of attention with all earlier steps' sum."""
    earlier = jnp.cumsum(attention, axis=1) - attention
    return (jnp.minimum(attention, earlier).sum(-1) * real).sum()


def coverage_weight(progress: Array) -> Array:
    """The paper's schedule: 1 for the first fifth of training, 0.5 for the second, then 0."""
    return jnp.select([progress < 0.2, progress < 0.4], [1.0, 0.5], 0.0)
