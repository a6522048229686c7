"""REAP's coverage loss."""

from typing import Any

import jax.numpy as jnp
from flax import linen as nn
from ml_collections import ConfigDict

from paracore.nn.layers import Array, cross_entropy
from paracore.text.vocabulary import PAD
from paracore.training import losses
from paracore.training.task import Loss, Params, StepContext


def coverage_loss(attention: Array, real: Array) -> Array:
    """Returns See et al.'s loss: each real step's overlap with the sum of all earlier attention."""
    earlier = jnp.cumsum(attention, axis=1) - attention
    return (jnp.minimum(attention, earlier).sum(-1) * real).sum()


def coverage_weight(progress: Array) -> Array:
    """Returns the paper's weight: 1 for a fifth of training from 0, 0.5 for the next, else 0."""
    return jnp.select([progress < 0, progress < 0.2, progress < 0.4], [0.0, 1.0, 0.5], 0.0)


def loss_with_coverage(
    network: nn.Module, params: Params, batch: Any, context: StepContext | None, config: ConfigDict
) -> Loss:
    """Always reports coverage, but adds it to the loss only in training and if the config asks."""
    output, real = losses.applied(network, params, batch, context), batch["targets"] != PAD
    nll = (cross_entropy(output.logits, batch["targets"]) * real).sum()
    coverage = coverage_loss(output.attention, real)
    start = config.get("coverage_start", 0.0)  # Configs of revision 1 lack it.
    weight = coverage_weight(context.progress - start) if context and config.coverage else 0.0
    return Loss(nll + weight * coverage, real.sum(), {"nll": nll, "coverage": coverage})
