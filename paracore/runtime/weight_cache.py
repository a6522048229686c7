"""Keeps merged weights on disk, and maps them into memory.

A process then starts without merging, reads only the embeddings that it uses, and shares its
weights with every other process on the machine.
"""

import contextlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np
from flax import traverse_util

from paracore.runtime import caches

Params = dict[str, Any]

_MOST_BYTES = 4 * 10**9  # Past this, the models that were used longest ago are deleted.
_PREFIX = "merged-"  # Nothing else in the folder is ever deleted.
_INDEX, _CONTENT = "arrays.json", "arrays.bin"  # One file for all, as each mapping keeps one open.
_ALIGNMENT = 64  # XLA copies an array that starts at any other multiple of bytes.


def _read(folder: Path) -> Params:
    index = json.loads((folder / _INDEX).read_text("utf-8"))
    content = np.asarray(np.memmap(folder / _CONTENT, mode="r"))
    flat = {
        name: content[start:end].view(jnp.dtype(dtype)).reshape(shape)
        for name, (start, end, dtype, shape) in index.items()
    }
    with contextlib.suppress(OSError):
        os.utime(folder)
    return traverse_util.unflatten_dict(flat, sep="/")


def _trim(root: Path, room: int) -> None:
    for folder in sorted(root.glob(f"{_PREFIX}*"), key=os.path.getmtime, reverse=True):
        room -= sum(path.stat().st_size for path in folder.rglob("*.*"))
        if room < 0:
            shutil.rmtree(folder, ignore_errors=True)


def _write(folder: Path, params: Params) -> None:
    flat = traverse_util.flatten_dict(params, sep="/")
    folder.parent.mkdir(parents=True, exist_ok=True)
    _trim(folder.parent, _MOST_BYTES - sum(array.nbytes for array in flat.values()))
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=folder.parent) as scratch:
        (partial := Path(scratch) / "partial").mkdir()
        index = {}
        with (partial / _CONTENT).open("wb") as stream:
            for name, array in flat.items():
                start = stream.seek(-stream.tell() % _ALIGNMENT, os.SEEK_CUR)
                stream.write(array.tobytes())
                index[name] = start, stream.tell(), array.dtype.name, array.shape
        (partial / _INDEX).write_text(json.dumps(index))
        partial.rename(folder)


def cached(key: str, build: Callable[[], Params]) -> Params:
    """Returns the weights under `key`, which are built if they are missing or cut short."""
    folder = caches.root() / "weights" / f"{_PREFIX}{key}"
    with contextlib.suppress(OSError, ValueError):
        return _read(folder)
    shutil.rmtree(folder, ignore_errors=True)
    params = build()
    with contextlib.suppress(OSError):  # An unwritable or full cache is not an error.
        _write(folder, params)
        return _read(folder)
    return params
