"""The folders of traces and compiled programs, which are kept whole and within a size."""

import contextlib
import functools
import logging
import os
import threading
from pathlib import Path

import jax
import zstandard
from jax.experimental.compilation_cache import compilation_cache

log = logging.getLogger("sowreap")

MAX_BYTES = 2**30  # The most that each of the two folders holds when a run begins.
_PROGRAMS = "*-cache"  # JAX's names for compiled programs.
_announced = threading.Lock()  # The first thread to take it keeps it.


def root() -> Path:
    """Returns $SOWREAP_CACHE, or else sowreap in the user's cache."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sowreap"
    return Path(os.environ.get("SOWREAP_CACHE") or default)


def trim(folder: Path, limit: int) -> None:
    """Deletes the files that were used longest ago, until the rest take at most `limit` bytes."""
    entries = []
    for path in folder.glob("[!.]*"):
        with contextlib.suppress(OSError):  # Another run may be trimming too.
            status = path.stat()
            entries.append((max(status.st_atime, status.st_mtime), status.st_size, path))
    for _, size, path in sorted(entries, reverse=True):
        if (limit := limit - size) < 0:
            with contextlib.suppress(OSError):
                path.unlink()


def repair(folder: Path) -> None:
    """Deletes the programs that were cut short, which JAX would never write again.

    It reads only those that have changed since the last repair began.
    """
    stamp, beginning = folder / ".checked", folder / ".checking"
    with contextlib.suppress(OSError):  # A missing or unwritable cache is not an error.
        checked = stamp.stat().st_mtime_ns if stamp.exists() else 0
        beginning.touch()
        for path in folder.glob(_PROGRAMS):
            try:
                if path.stat().st_mtime_ns >= checked:
                    zstandard.decompress(path.read_bytes())
            except zstandard.ZstdError:
                path.unlink(missing_ok=True)
        beginning.replace(stamp)


@functools.cache
def prepare() -> bool:
    """Tidies both folders and turns on JAX's cache, once. It tells whether that cache is empty.

    A cache that the user has chosen for JAX is left as it is.
    """
    trim(root() / "traces", MAX_BYTES)
    if jax.config.values["jax_compilation_cache_dir"] is not None:
        return False
    folder = root() / "xla"
    trim(folder, MAX_BYTES)
    repair(folder)
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)
    compilation_cache.reset_cache()
    return not any(folder.glob(_PROGRAMS))


def announce_compiling() -> None:
    """Explains the wait, once in a process."""
    if _announced.acquire(blocking=False):
        log.info("compiling, which can take minutes; later runs reuse the results in %s", root())
