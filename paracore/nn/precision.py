"""The choice of a precision for matrix products, and those products in bfloat16.

A model needs no setting for it: a product runs in bfloat16 wherever its kernel has that type.
Everything else, and every sum, stays in float32.
"""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp

from paracore.errors import InputError
from paracore.nn.int8 import HAS_VNNI, INT8

PRECISIONS = ("float32", "bfloat16")
FASTEST = "auto"  # This picks a precision by the processor.
CHOICES = (FASTEST, *PRECISIONS, INT8)  # These are for inference.
BACKWARD = "backward_kernel"


def check_precision(precision: str, allowed: Sequence[str] = PRECISIONS) -> None:
    if precision not in allowed:
        raise InputError(f"precision must be {' or '.join(allowed)}, not {precision!r}")


def resolved(precision: str) -> str:
    """Turns `auto` into int8 on a CPU with instructions for it, and otherwise into float32."""
    device = jax.default_backend()
    if precision == INT8 and device != "cpu":
        raise InputError(f"precision int8 is for CPUs; on a {device.upper()}, give bfloat16")
    if precision != FASTEST:
        return precision
    return INT8 if device == "cpu" and HAS_VNNI else "float32"


def narrowed(params: Any, precision: str) -> Any:
    """Returns the parameters with their kernels cast to `precision`."""
    check_precision(precision)

    def cast(path: Any, leaf: Any) -> Any:
        is_kernel = path and getattr(path[-1], "key", None) == "kernel"
        return leaf.astype(jnp.bfloat16) if is_kernel else leaf

    return params if precision == "float32" else jax.tree.map_with_path(cast, params)


def with_transposes(frozen: Any) -> Any:
    """Puts each bfloat16 kernel's transpose beside it, so that no training step computes it."""
    if not isinstance(frozen, dict):
        return frozen
    own = {name: with_transposes(part) for name, part in frozen.items()}
    if "kernel" in own and own["kernel"].dtype == jnp.bfloat16:
        own[BACKWARD] = own["kernel"].T
    return own


def _dot(a: jax.Array, b: jax.Array) -> jax.Array:
    narrow = (x.astype(jnp.bfloat16) for x in (a, b))
    return jnp.dot(*narrow, preferred_element_type=jnp.float32)


def transposed(matrix: jax.Array) -> jax.Array:
    """Transposes on its own: fused into a product, it gets a CPU kernel three times as slow."""
    return jax.lax.optimization_barrier(matrix.T)


@jax.custom_vjp
def _narrow_matmul(x: jax.Array, kernel: jax.Array, backward: jax.Array) -> jax.Array:
    return _dot(x, kernel)


def _gradients(saved: tuple[jax.Array, jax.Array], gradient: jax.Array) -> tuple[Any, ...]:
    x, backward = saved
    return _dot(gradient, backward), _dot(transposed(x), gradient).astype(backward.dtype), None


_narrow_matmul.defvjp(lambda x, kernel, backward: (_dot(x, kernel), (x, backward)), _gradients)


def matmul(x: jax.Array, kernel: jax.Array, backward: jax.Array | None = None) -> jax.Array:
    """Multiplies [N, D] by [D, E]. `backward` is the kernel's transpose, if that is at hand."""
    if kernel.dtype != jnp.bfloat16:
        return x @ kernel
    return _narrow_matmul(x, kernel, transposed(kernel) if backward is None else backward)
