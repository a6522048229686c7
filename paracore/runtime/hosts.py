"""Joins the processes of a job that runs on several hosts."""

import logging
import os
import socket

import jax

from paracore.errors import InputError

log = logging.getLogger("sowreap")

_DEBIANS_OWN = "127.0.1.1"


def _bind_address(coordinator: str) -> str | None:
    """Returns where to listen. With None, JAX takes its own variable, or else every interface.

    Debian maps a host's own name to 127.0.1.1, where no other host can reach it.
    """
    host = coordinator.rpartition(":")[0].strip("[]")
    if "JAX_COORDINATOR_BIND_ADDRESS" in os.environ:
        return None
    try:
        found = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError):  # A cluster may publish the name only later.
        return coordinator
    if all(entry[4][0] != _DEBIANS_OWN for entry in found):
        return coordinator
    log.warning("warning: %s maps to %s here, so listening on every interface", host, _DEBIANS_OWN)
    return None


def _device_ids() -> list[int] | None:
    """Returns an empty list, which JAX reads as every GPU, if this process has its host to itself.

    Given None, JAX takes one GPU for each process of Slurm or Open MPI.
    """
    tasks, nodes = os.environ.get("SLURM_NTASKS"), os.environ.get("SLURM_STEP_NUM_NODES")
    if neighbours := os.environ.get("OMPI_COMM_WORLD_LOCAL_SIZE"):
        is_alone = neighbours == "1"
    else:
        is_alone = tasks is not None and tasks == nodes
    return [] if is_alone and "JAX_LOCAL_DEVICE_IDS" not in os.environ else None


def join(coordinator: str | None, count: int | None, index: int | None, detect: bool) -> None:
    """Joins the other processes of a job, if asked to. It must come before any use of a device."""
    given = [value is not None for value in (coordinator, count, index)]
    if not detect and not any(given):
        return
    if not detect and not (all(given) and 0 <= (index or 0) < (count or 0)):
        raise InputError("give --coordinator=HOST:PORT, --processes=N and --process=0 to N - 1")
    if coordinator is not None and not coordinator.rpartition(":")[2].isdigit():
        raise InputError(f"--coordinator takes HOST:PORT, not {coordinator!r}")
    jax.config.update("jax_enable_preemption_service", False)  # It would swallow SIGTERM.
    try:
        jax.distributed.initialize(
            coordinator,
            count,
            index,
            local_device_ids=_device_ids() if detect else None,
            cluster_detection_method=None if detect else "deactivate",
            coordinator_bind_address=_bind_address(coordinator) if coordinator else None,
        )
    except (RuntimeError, ValueError) as error:
        raise InputError(f"cannot join the other processes: {error}") from error
