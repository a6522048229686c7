"""Turns a pretrained base and its adapter into the weights that inference reads."""

import hashlib
from pathlib import Path

import jax

from paracore.nn import lora
from paracore.nn.layout import for_inference
from paracore.nn.lora import Params
from paracore.runtime import hub, weight_cache


def _key(base_name: str, adapter: Params, precision: str) -> str:
    """Returns a digest of the base's file, the adapter, and the code that lays weights out."""
    path = hub.model_file(base_name, "model.safetensors").resolve()
    origin = path, path.stat().st_size, path.stat().st_mtime_ns, precision
    digest = hashlib.sha256(f"{origin} {jax.tree.structure(adapter)}".encode())
    for leaf in jax.tree.leaves(adapter):
        digest.update(leaf.tobytes())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:32]


def merged(base: Params, adapter: Params, precision: str, base_name: str | None = None) -> Params:
    """Returns the merged weights. If the base's name is given, they are cached on disk."""

    def build() -> Params:
        built: Params = {}
        for name in base | adapter:  # Layer by layer, so that no whole float32 copy is held.
            parts = ({name: tree[name]} if name in tree else {} for tree in (base, adapter))
            built |= for_inference(lora.merge(*parts), precision)
        return built

    return weight_cache.cached(_key(base_name, adapter, precision), build) if base_name else build()
