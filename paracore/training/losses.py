"""The initial weights and the loss of a network that is trained from scratch."""

from collections.abc import Iterable
from typing import Any

import jax
from flax import linen as nn

from paracore.runtime import batching
from paracore.text.vocabulary import PAD
from paracore.training.task import Loss, Params, StepContext


def initial_params(network: nn.Module, inputs: Iterable[str], seed: int) -> Params:
    batch = batching.stack([{name: [0] for name in ("ids", "targets", *inputs)}], 1, 2)
    return jax.jit(network.init)(jax.random.key(seed), batch)["params"]


def applied(
    network: nn.Module,
    params: Params,
    batch: Any,
    context: StepContext | None,
    method: str | None = None,
) -> Any:
    """Returns the network's output. Dropout is on only if a `context` is given."""
    rows = context.rows if context else None
    rngs = {"dropout": context.key} if context else None
    return network.apply({"params": params}, batch, rows, rngs=rngs, method=method)


def likelihood(network: nn.Module, params: Params, batch: Any, context: StepContext | None) -> Loss:
    log_probs, real = applied(network, params, batch, context, "log_probs"), batch["targets"] != PAD
    return Loss(-(log_probs * real).sum(), real.sum(), {})
