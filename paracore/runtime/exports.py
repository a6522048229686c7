"""Writes trained models as exports (safetensors and JSON), and reads them from exports or runs."""

import dataclasses
import hashlib
import json
import pkgutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np
import safetensors.numpy
from flax import traverse_util

from paracore.errors import InputError
from paracore.runtime import files, hub
from paracore.runtime.checkpoints import Checkpoints

EXPORT_VERSION = 1

_VOCABULARY = "vocab.model"


@dataclasses.dataclass(frozen=True)
class Kind:
    """The classes behind a stored `kind`, each named as `module:Class` and imported when needed.

    The model is built from a spec and a vocabulary, and the task from a config.
    """

    model: str
    task: str = ""  # A family that only loads the kind names none.

    def build(self, spec: dict[str, Any], vocabulary: bytes | None) -> Any:
        return pkgutil.resolve_name(self.model)(spec, vocabulary)


@dataclasses.dataclass(frozen=True)
class StoredModel:
    """All that decoding needs. `spec` is JSON; its `kind` names the code that reads the rest."""

    spec: dict[str, Any]
    params: dict[str, Any]
    vocabulary: bytes | None = None

    def digest(self) -> str:
        digest = hashlib.sha256()
        for leaf in jax.tree.leaves(self.params):
            digest.update(leaf.tobytes())
        return digest.hexdigest()[:12]


def write_vocabulary(folder: Path, vocabulary: bytes | None) -> None:
    if vocabulary is not None:
        with files.replacing(folder / _VOCABULARY, "wb") as stream:
            stream.write(vocabulary)


def read_vocabulary(folder: Path) -> bytes | None:
    return (folder / _VOCABULARY).read_bytes() if (folder / _VOCABULARY).exists() else None


def export_model(folder: Path, model: StoredModel, training: dict[str, Any]) -> None:
    """Writes the model in 16 bits. `training` records how it was made."""
    folder.mkdir(parents=True, exist_ok=True)
    flat = traverse_util.flatten_dict(model.params, sep="/")
    with files.replacing(folder / "model.safetensors", "wb") as stream:
        stream.write(safetensors.numpy.save({k: np.array(v, np.float16) for k, v in flat.items()}))
    write_vocabulary(folder, model.vocabulary)
    meta = {"format_version": EXPORT_VERSION, "spec": model.spec, "training": training}
    files.write_json(folder / "model.json", meta)


def _find(folder: Path, kinds: Collection[str]) -> tuple[dict[str, Any], Checkpoints | None]:
    """Returns the model's spec and its checkpoint, which is None for an export."""
    saved = [c for c in (Checkpoints(folder, n) for n in ("best", "latest")) if c.step()]
    if (folder / "model.json").is_file():
        meta, checkpoint = files.read_json(folder / "model.json"), None
        files.check_version(meta, EXPORT_VERSION, folder)
    elif saved:
        meta, checkpoint = saved[0].meta(), saved[0]
    else:
        raise InputError(f"{folder} is neither an exported model nor a run with a checkpoint")
    if meta["spec"]["kind"] not in kinds:
        wanted = " or ".join(kinds)
        raise InputError(f"{folder} holds a {meta['spec']['kind']} model, but {wanted} is needed")
    return meta["spec"], checkpoint


def identity(folder: Path, kinds: Collection[str]) -> str:
    """Returns a string that changes whenever the weights that `read_model` loads change."""
    checkpoint = _find(folder, kinds)[1]
    return (
        json.dumps(checkpoint.meta()) if checkpoint else files.digest(folder / "model.safetensors")
    )


def read_spec(folder: Path, kinds: Collection[str]) -> dict[str, Any]:
    return _find(folder, kinds)[0]


def read_model(folder: Path, kinds: Collection[str]) -> StoredModel:
    """Loads an export, or a run's best checkpoint (its latest, before the first evaluation)."""
    spec, checkpoint = _find(folder, kinds)
    if checkpoint:
        params = checkpoint.restore("params")
    else:
        flat = hub.read_safetensors(folder / "model.safetensors")
        params = traverse_util.unflatten_dict(flat, sep="/")
    return StoredModel(spec, params, read_vocabulary(folder))


def load_model(
    folder: Path, kinds: Mapping[str, Kind], precision: str = "float32", twin: Any = None
) -> Any:
    """Builds the model that a folder holds, which must be of one of the `kinds`.

    A `twin` is another model from the same folder, whose weights in memory this one shares.
    """
    stored = read_model(folder, kinds)
    try:
        model = kinds[stored.spec["kind"]].build(stored.spec, stored.vocabulary)
    except InputError as error:
        raise InputError(f"cannot load {folder}: {error}") from error
    if twin:
        model.share_weights(twin)
    else:
        model.set_weights(stored.params, precision, stored.spec.get("base"))
    model.base = None  # Only the merged weights are needed now.
    return model
