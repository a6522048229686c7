"""Everything that knows about devices and hosts: pmap, replication and the compilation cache."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.experimental.compilation_cache import compilation_cache

from paracore.errors import InputError

PyTree = Any
_AXIS = "devices"


def cache_dir() -> Path:
    """Returns the folder for compiled code: $SOWREAP_CACHE, or sowreap in the user's cache."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sowreap"
    return Path(os.environ.get("SOWREAP_CACHE") or default)


def join_hosts(coordinator: str | None, count: int | None, index: int | None, detect: bool) -> None:
    """Joins the other processes of a job, if asked to. It must come before any use of a device."""
    given = [value is not None for value in (coordinator, count, index)]
    if not detect and not any(given):
        return
    if not detect and not (all(given) and 0 <= (index or 0) < (count or 0)):
        raise InputError("give --coordinator=HOST:PORT, --processes=N and --process=0 to N - 1")
    jax.config.update("jax_enable_preemption_service", False)  # It would swallow SIGTERM.
    try:
        jax.distributed.initialize(
            coordinator,
            count,
            index,
            cluster_detection_method=None if detect else "deactivate",
            coordinator_bind_address=coordinator,  # The default would bind every interface.
        )
    except (RuntimeError, ValueError) as error:
        raise InputError(f"cannot join the other processes: {error}") from error


def is_first_host() -> bool:
    return jax.process_index() == 0


def hosts_agree(value: int) -> bool:
    """Tells whether every process has the same `value`. All processes must call it."""
    if jax.process_count() == 1:
        return True
    spread = parallel(lambda x: jax.lax.pmax(x, _AXIS) - jax.lax.pmin(x, _AXIS), across_hosts=True)
    return not unreplicate(spread(replicate(np.int32(value))))


def parallel(
    function: Callable[..., Any], donate: tuple[int, ...] = (), across_hosts: bool = False
) -> Callable[..., Any]:
    """Maps `function` over the devices of this host or all hosts, caching compiled code on disk."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(cache_dir() / "xla"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)
        compilation_cache.reset_cache()
    chosen = None if across_hosts or jax.process_count() == 1 else jax.local_devices()
    return jax.pmap(function, axis_name=_AXIS, donate_argnums=donate, devices=chosen)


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
