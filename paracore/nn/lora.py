"""Low-rank adapters for the `Dense` layers of a frozen network.

An adapter may also replace the last rows of an embedding table, to learn new symbols, and
bring modules that the network lacks.
"""

from typing import Any

import jax
import numpy as np
from flax import traverse_util

from paracore.nn.precision import transposed

Params = dict[str, Any]


@jax.custom_vjp
def product(x: jax.Array, down: jax.Array, up: jax.Array) -> jax.Array:
    """The gradient is written by hand: on a CPU, JAX's costs nearly as much as the full layer."""
    return x @ down @ up


def _forward(x: jax.Array, down: jax.Array, up: jax.Array) -> tuple[jax.Array, Any]:
    narrow = x @ down
    return narrow @ up, (x, narrow, down, up)


def _backward(saved: Any, gradient: jax.Array) -> tuple[jax.Array, ...]:
    x, narrow, down, up = saved
    inner = gradient @ transposed(up)
    of_down = jax.lax.optimization_barrier(transposed(inner) @ x).T
    return inner @ transposed(down), of_down, transposed(narrow) @ gradient


product.defvjp(_forward, _backward)


def create(base: Params, rank: int, seed: int) -> Params:
    """Returns an adapter for every kernel of `base`, initialised so that it changes nothing.

    Its output is scaled by a fixed gain, the kernel's standard deviation times sqrt(fan-in),
    because pretrained matrices differ too widely in scale to share one learning rate.
    """
    rng = np.random.default_rng(seed)
    adapter = {}
    for (*layer, name), kernel in sorted(traverse_util.flatten_dict(base).items()):
        if name == "kernel":
            fan_in, fan_out = kernel.shape
            adapter[*layer, "down"] = rng.normal(0, fan_in**-0.5, (fan_in, rank))
            adapter[*layer, "up"] = np.zeros((rank, fan_out))
            adapter[*layer, "gain"] = np.std(kernel) * fan_in**0.5
    return traverse_util.unflatten_dict({k: np.array(v, np.float32) for k, v in adapter.items()})


def new_rows(table: np.ndarray, count: int, seed: int) -> Params:
    """Returns new embedding rows, each a blend of two real ones so that the network can copy it."""
    picks = np.random.default_rng(seed).integers(len(table) // 2, len(table) * 3 // 4, (2, count))
    gain = np.array(table.std(), np.float32)
    return {"rows": table[picks].sum(0) / np.float32(2**0.5) / gain, "gain": gain}


def attach(base: Params, adapter: Params) -> Params:
    """Returns parameters for training. The factors stay apart, to avoid full-size gradients."""
    if "rows" in adapter:
        return {**base, "rows": adapter["rows"] * jax.lax.stop_gradient(adapter["gain"])}
    if "up" in adapter:
        up = adapter["up"] * jax.lax.stop_gradient(adapter["gain"])
        return {**base, "down": adapter["down"], "up": up}
    return base | {n: attach(base[n], part) if n in base else part for n, part in adapter.items()}


def merge(base: Params, adapter: Params) -> Params:
    """Returns parameters for inference, with the adapter folded into the kernels."""
    if "rows" in adapter:
        kept = base["embedding"][: -len(adapter["rows"])]
        return {"embedding": np.concatenate([kept, adapter["rows"] * adapter["gain"]])}
    if "up" in adapter:
        change = (adapter["up"] * adapter["gain"]).T @ adapter["down"].T
        return {**base, "kernel": (base["kernel"].T + change).T}  # This keeps the memory layout.
    return base | {n: merge(base[n], part) if n in base else part for n, part in adapter.items()}
