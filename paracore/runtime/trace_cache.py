"""Keeps JAX traces on disk, since tracing a model takes longer than paraphrasing a sentence.

JAX's own cache holds what is compiled from a trace, but not the trace.
"""

import contextlib
import functools
import hashlib
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flax
import jax

from paracore.errors import InputError
from paracore.runtime import caches, devices, files

_PACKAGES = ("paracore", "sowreap_jax", "cpgn_jax", "sowreap")
_tracing = threading.Lock()  # The lock keeps two batches from both tracing a new shape.


@functools.cache
def code_digest() -> bytes:
    """Returns a digest of all the code that a trace or an output can depend on."""
    digest = hashlib.sha256(f"{jax.__version__} {flax.__version__}".encode())
    for package in _PACKAGES:
        for path in sorted((Path(__file__).parents[2] / package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.digest()


def _exported(function: Callable[..., Any], identity: str, shapes: Any) -> jax.export.Exported:
    leaves, structure = jax.tree.flatten(shapes)
    settings = jax.default_backend(), jax.config.values["jax_default_matmul_precision"]
    described = f"{identity} {settings} {structure} {[(x.shape, x.dtype.num) for x in leaves]}"
    path = caches.root() / "traces" / hashlib.sha256(code_digest() + described.encode()).hexdigest()
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            return jax.export.deserialize(bytearray(content[32:]))
    caches.announce_compiling()
    exact = devices.in_full_precision(function)
    flat = jax.jit(lambda *given: exact(*jax.tree.unflatten(structure, given)))
    exported = jax.export.export(flat)(*leaves)
    with contextlib.suppress(OSError, InputError):  # An unwritable cache is not an error.
        path.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(path, "wb") as stream:
            content = bytes(exported.serialize())
            stream.write(hashlib.sha256(content).digest() + content)
    return exported


def parallel(function: Callable[..., Any], identity: str) -> Callable[..., Any]:
    """Acts as `devices.parallel`, for a function that returns arrays in tuples, lists and dicts.

    Traces are kept on disk, so `identity` must name all that they depend on but the arguments.
    """
    compiled: dict[Any, Callable[..., Any]] = {}

    def call(*args: Any) -> Any:
        leaves, structure = jax.tree.flatten(args)
        key = structure, tuple((x.shape, x.dtype) for x in leaves)
        with _tracing:
            if key not in compiled:
                one = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape[1:], x.dtype), args)
                compiled[key] = devices.parallel(_exported(function, identity, one).call)
        return compiled[key](*leaves)

    return call
