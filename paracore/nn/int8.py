"""Matrix products of 8-bit integers, for inference on a CPU.

Each row of a kernel or an input is rounded to its own step. Transformers have a few huge
activations, which would leave the others only a step or two. So both sides are first rotated by
Hadamard matrices, which spreads those out and changes no product (Ashkboos et al. 2024).
"""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.extend.mlir import ir
from jax.extend.mlir.dialects import stablehlo
from jax.interpreters import mlir
from numpy._core._multiarray_umath import __cpu_features__

INT8 = "int8"  # It names the precision, and a rounded kernel among a layer's parameters.
HAS_VNNI = bool(__cpu_features__.get("AVX512VNNI"))
_LARGEST, _UNSIGNED_ZERO = 127, 128
_BLOCK = 64  # This many columns are rotated together. More would cost time and gain no accuracy.

# VNNI multiplies unsigned bytes by signed ones. XLA can use it, but `jax.lax.dot` would first
# widen two unlike types to 32 bits.
_product = Primitive("unsigned_by_signed")


@_product.def_abstract_eval
def _shape(unsigned: Any, signed: Any) -> jax.core.ShapedArray:
    return unsigned.update(shape=(unsigned.shape[0], signed.shape[0]), dtype=np.dtype(np.int32))


def _lowered(context: Any, unsigned: Any, signed: Any) -> list[Any]:
    axes = stablehlo.DotDimensionNumbers.get([], [], [1], [1])
    result = ir.RankedTensorType.get(context.avals_out[0].shape, ir.IntegerType.get_signless(32))
    return [stablehlo.dot_general(result, unsigned, signed, axes)]


mlir.register_lowering(_product, _lowered)
_product.def_impl(jax.disable_jit(False)(jax.jit(_product.bind)))  # For `JAX_DISABLE_JIT`.


def _rounded(x: Any) -> tuple[Any, Any]:
    """Returns the rotated rows as whole numbers, and each row's step. NumPy and JAX both serve."""
    size = math.gcd(x.shape[1], _BLOCK)
    is_negative = np.bitwise_count(np.arange(size) & np.arange(size)[:, None]) % 2
    hadamard = np.float32(np.where(is_negative, -1, 1) / math.sqrt(size))
    x = (x.reshape(-1, size) @ hadamard).reshape(x.shape)
    steps = abs(x).max(1, keepdims=True).clip(min=1e-30) / _LARGEST
    return (x / steps).round(), steps


def quantised(turned: np.ndarray) -> dict[str, np.ndarray]:
    """Rounds a kernel that is [outputs, inputs]."""
    whole, steps = _rounded(turned)
    return {"bytes": (whole + _UNSIGNED_ZERO).astype(np.uint8), "steps": steps[:, 0]}


def _unsigned_sums(whole: jax.Array, unsigned: jax.Array) -> jax.Array:
    """Puts the kernel on the left, to avoid repacking it."""
    sums = jax.lax.optimization_barrier(_product.bind(unsigned, whole.astype(jnp.int8))).T
    return sums - _UNSIGNED_ZERO * whole.sum(1, keepdims=True)


def _signed_sums(whole: jax.Array, unsigned: jax.Array) -> jax.Array:
    """Gives the same sums, five times as fast where there is no VNNI."""
    signed = jax.lax.optimization_barrier((unsigned ^ _UNSIGNED_ZERO).view(jnp.int8))
    return jnp.einsum("nd,ed->ne", whole.astype(jnp.int8), signed, preferred_element_type=jnp.int32)


@jax.jit
def matmul(x: jax.Array, kernel: dict[str, jax.Array]) -> jax.Array:
    """Multiplies `x` [N, D] by a `quantised` kernel."""
    whole, steps = _rounded(x)
    sums = (_unsigned_sums if HAS_VNNI else _signed_sums)(whole, kernel["bytes"])
    return sums * steps * kernel["steps"]
