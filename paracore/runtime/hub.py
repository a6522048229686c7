"""Finds the files of a pretrained model, in a folder or on huggingface.co."""

import json
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import safetensors

from paracore.errors import InputError

# The commits that the shipped weights were made with. These names mean them, unless given another.
_USUAL_COMMITS = {
    "cross-encoder/nli-deberta-v3-base": "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
    "google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


class MissingModelError(InputError):
    """A pretrained model is neither on this machine nor within reach."""


def model_file(model: str, name: str) -> Path:
    """Returns the path of one file of `model`, which is a folder, NAME or NAME@REVISION.

    A cached file is used without the network.
    """
    if Path(model).is_dir():
        if not (Path(model) / name).is_file():
            raise MissingModelError(f"the model folder {model} has no {name}")
        return Path(model) / name
    repository, _, given = model.partition("@")
    revision = given or _USUAL_COMMITS.get(repository)
    try:
        cached = huggingface_hub.try_to_load_from_cache(repository, name, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(huggingface_hub.hf_hub_download(repository, name, revision=revision))
    except Exception as error:  # The client raises its own, httpx's and the system's errors.
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise MissingModelError(
            f"cannot get {name} of {model}: it is not a folder, is not cached, and fetching it "
            f"from huggingface.co failed: {cause}"
        ) from error


def pinned(model: str) -> str:
    """Returns a name that will always mean this model: an absolute path, or NAME@COMMIT."""
    if Path(model).is_dir():
        return str(Path(model).resolve())
    snapshot = model_file(model, "config.json").parent  # The cache names it after its commit.
    return f"{model.partition('@')[0]}@{snapshot.name}"


def read_config(model: str) -> dict[str, Any]:
    return json.loads(model_file(model, "config.json").read_text("utf-8"))


def read_safetensors(path: Path) -> dict[str, np.ndarray]:
    """Returns the file's floating-point tensors as float32.

    Those stored so are mapped, not read, which the library's NumPy loader cannot do.
    """
    try:
        stored = safetensors.safe_open(path, "numpy")  # This checks the header against the file.
    except (safetensors.SafetensorError, FileNotFoundError) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from error
    content, tensors = np.asarray(np.memmap(path, mode="r")), {}
    start = 8 + int(content[:8].view("<u8")[0])
    header = json.loads(content[8:start].tobytes())
    for name in stored.offset_keys():
        entry = header[name]
        if entry["dtype"] == "F32":
            own = content[start:][slice(*entry["data_offsets"])]
            tensors[name] = own.view("<f4").reshape(entry["shape"])
        elif "F" in entry["dtype"]:
            tensors[name] = stored.get_tensor(name).astype(np.float32)
    return tensors


def read_tensors(model: str) -> dict[str, np.ndarray]:
    return read_safetensors(model_file(model, "model.safetensors"))
