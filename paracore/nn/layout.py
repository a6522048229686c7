"""For inference, pretrained kernels stay [outputs, inputs], as they lie in their files.

On a CPU, XLA repacks the right side of a product at every call. With few rows that takes as long as
the product, unless the weights are on the left.
"""

from typing import Any

import jax
import numpy as np

from paracore.nn.int8 import INT8, quantised
from paracore.nn.precision import narrowed

TURNED = "turned_kernel"
HEAD = "output_words"  # An output layer's own embedding table, which inference only multiplies.
_FEW_ROWS = 64


def for_inference(params: Any, precision: str = "float32") -> Any:
    """Returns `params` with kernels laid out or cast for inference, in a form `Dense` accepts.

    Only pretrained kernels are rounded to int8. The networks that have none stay exact.
    """

    def turned(tree: dict[str, Any]) -> dict[str, Any]:
        own = {name: turned(x) if isinstance(x, dict) else x for name, x in tree.items()}
        if isinstance(kernel := own.get("kernel"), np.ndarray) and np.isfortran(kernel):
            del own["kernel"]
            own |= {INT8: quantised(kernel.T)} if precision == INT8 else {TURNED: kernel.T}
        return own

    if precision == INT8 and HEAD in params:
        params = params | {HEAD: {INT8: quantised(params[HEAD]["embedding"])}}
    return turned(params) if precision in ("float32", INT8) else narrowed(params, precision)


def turned_matmul(x: jax.Array, turned: jax.Array) -> jax.Array:
    """Multiplies `x` [N, D] by the transpose of `turned` [E, D]."""
    if len(x) > _FEW_ROWS:
        return x @ turned.T
    return jax.lax.optimization_barrier(turned @ x.T).T
