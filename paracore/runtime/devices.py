"""Everything that knows about devices: pmap, replication and the precision of products."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from paracore.runtime import caches

PyTree = Any
_AXIS = "devices"


def is_first_host() -> bool:
    return jax.process_index() == 0


def hosts_agree(value: int) -> bool:
    """Tells whether every process has the same `value`. All processes must call it."""
    if jax.process_count() == 1:
        return True
    spread = parallel(lambda x: jax.lax.pmax(x, _AXIS) - jax.lax.pmin(x, _AXIS), across_hosts=True)
    return not unreplicate(spread(replicate(np.int32(value))))


def in_full_precision(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keeps float32 products in float32, unless the user has given JAX another precision.

    A TPU would round their operands to bfloat16, and a recent GPU to TF32.
    """

    @functools.wraps(function)
    def traced(*args: Any) -> Any:
        if jax.default_backend() == "cpu" or jax.config.values["jax_default_matmul_precision"]:
            return function(*args)
        with jax.default_matmul_precision("highest"):
            return function(*args)

    return traced


def parallel(
    function: Callable[..., Any], donate: tuple[int, ...] = (), across_hosts: bool = False
) -> Callable[..., Any]:
    """Maps `function` over the devices of this host or all hosts, caching compiled code on disk."""
    is_cold = caches.prepare()

    @functools.wraps(function)
    def traced(*args: Any) -> Any:
        if is_cold:
            caches.announce_compiling()
        return in_full_precision(function)(*args)

    chosen = None if across_hosts or jax.process_count() == 1 else jax.local_devices()
    return jax.pmap(traced, axis_name=_AXIS, donate_argnums=donate, devices=chosen)


def total(tree: PyTree) -> PyTree:
    """Sums over the devices. It must be called inside `parallel`."""
    return jax.lax.psum(tree, _AXIS)


def row_numbers(rows: int) -> jax.Array:
    """Returns the whole-batch indices of this device's rows. Call it only inside `parallel`."""
    return jax.lax.axis_index(_AXIS) * rows + jax.numpy.arange(rows)


@functools.cache
def _by_device() -> jax.NamedSharding:
    return jax.NamedSharding(jax.sharding.Mesh(jax.local_devices(), (_AXIS,)), jax.P(_AXIS))


def put(sharded: PyTree) -> PyTree:
    """Starts copying each shard to its device."""
    return jax.device_put(sharded, _by_device())


def replicate(tree: PyTree) -> PyTree:
    count = jax.local_device_count()
    return put(jax.tree.map(lambda x: np.broadcast_to(x, (count, *np.shape(x))), tree))


def unreplicate(tree: PyTree) -> PyTree:
    """Returns one copy of a replicated tree, in host memory."""
    return jax.tree.map(lambda x: np.array(x.addressable_shards[0].data)[0], tree)


def shard(batch: PyTree, across_hosts: bool = False, multiple: int = 1) -> PyTree:
    """Splits rows over the devices, padding with zeros until each has a multiple of `multiple`.

    With `across_hosts`, every process gives the same batch and gets its own devices' part. So all
    have the same shapes, without which their sums would be silently wrong.
    """
    local = jax.local_device_count()
    count, first = (jax.device_count(), jax.process_index() * local) if across_hosts else (local, 0)

    def split(x: np.ndarray) -> np.ndarray:
        if missing := -len(x) % (count * multiple):
            x = np.pad(x, [(0, missing)] + [(0, 0)] * (x.ndim - 1))
        return x.reshape(count, -1, *x.shape[1:])[first : first + local]

    return jax.tree.map(split, batch)


def unshard(tree: PyTree) -> PyTree:
    """Joins the devices' rows in host memory. Rows that `shard` added come last."""
    return jax.tree.map(lambda x: np.asarray(x).reshape(-1, *x.shape[2:]), tree)
