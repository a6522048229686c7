"""Everything that knows about devices: pmap, replication and the compilation cache."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax import jax_utils
from jax.experimental.compilation_cache import compilation_cache

PyTree = Any
_AXIS = "devices"


def cache_dir() -> Path:
    """Where compiled programs are kept: $SOWREAP_CACHE, or sowreap in the user's cache."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sowreap"
    return Path(os.environ.get("SOWREAP_CACHE") or default)


def parallel(function: Callable[..., Any], donate: tuple[int, ...] = ()) -> Callable[..., Any]:
    """Maps `function` over the local devices, keeping compiled programs between runs."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(cache_dir() / "xla"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)
        compilation_cache.reset_cache()
    return jax.pmap(function, axis_name=_AXIS, donate_argnums=donate)


def total(tree: PyTree) -> PyTree:
    """Sums over the devices; for use inside `parallel`."""
    return jax.lax.psum(tree, _AXIS)


def row_numbers(rows: int) -> jax.Array:
    """This device's rows' places in the whole batch; for use inside `parallel`."""
    return jax.lax.axis_index(_AXIS) * rows + jax.numpy.arange(rows)


def replicate(tree: PyTree) -> PyTree:
    return jax_utils.replicate(tree)


def unreplicate(tree: PyTree) -> PyTree:
    """One copy of a replicated tree, in host memory."""
    return jax.tree.map(lambda x: np.array(x.addressable_shards[0].data)[0], tree)


def shard(batch: PyTree) -> PyTree:
    """Splits rows over the devices, adding rows of zeros where they do not divide."""
    count = jax.local_device_count()

    def split(x: np.ndarray) -> np.ndarray:
        padded = np.pad(x, [(0, -len(x) % count)] + [(0, 0)] * (x.ndim - 1))
        return padded.reshape(count, -1, *x.shape[1:])

    return jax.tree.map(split, batch)


def unshard(tree: PyTree) -> PyTree:
    """Joins the devices' rows in host memory. Rows that `shard` added come last."""
    return jax.tree.map(lambda x: np.asarray(x).reshape(-1, *x.shape[2:]), tree)
