"""A training run's checkpoints. Orbax writes them, and is imported lazily as it is slow to load."""

import os
import re
from pathlib import Path
from typing import Any

import jax
import numpy as np

from paracore.errors import InputError
from paracore.runtime import files

CHECKPOINT_VERSION = 1


def _alone() -> Any:
    """Returns options to save or restore without other processes, as each has the whole state."""
    import orbax.checkpoint as ocp

    index = jax.process_index()
    return ocp.options.MultiprocessingOptions(index, {index}, f"process{index}")


class Checkpoints:
    """A run's `latest` or `best` checkpoint. A save that is cut short leaves the one before."""

    def __init__(self, run: Path, name: str):
        self._folder = run.resolve() / "checkpoints" / name

    def step(self) -> int | None:
        saved = [int(path.name) for path in self._folder.glob("*") if path.name.isdigit()]
        return max(saved, default=None)

    def save(self, step: int, trees: dict[str, Any], meta: dict[str, Any]) -> None:
        """Saves unless `step` or a later one is saved, as when a resumed run repeats steps."""
        import orbax.checkpoint as ocp

        if step <= (self.step() or -1):
            return
        items: dict[str, Any] = {name: ocp.args.StandardSave(tree) for name, tree in trees.items()}
        items["meta"] = ocp.args.JsonSave({"format_version": CHECKPOINT_VERSION, **meta})
        self._folder.mkdir(parents=True, exist_ok=True)
        options = ocp.CheckpointManagerOptions(
            max_to_keep=1,
            cleanup_tmp_directories=True,
            create=False,
            enable_async_checkpointing=False,
            multiprocessing_options=_alone(),
        )
        try:
            with ocp.CheckpointManager(self._folder, options=options) as manager:
                manager.save(step, args=ocp.args.Composite(**items), force=True)
        except Exception as error:  # TensorStore reports a full disk as a long ValueError.
            code = re.search(r"os_error_code='(\d+)'", str(error))
            cause = os.strerror(int(code[1])) if code else str(error).partition("\n")[0]
            raise InputError(
                f"cannot save step {step} in {self._folder}: {cause}; earlier ones are intact"
            ) from error

    def meta(self) -> dict[str, Any]:
        folder = self._folder / str(self.step())
        meta = files.read_json(folder / "meta" / "metadata")
        files.check_version(meta, CHECKPOINT_VERSION, folder)
        return meta

    def restore(self, name: str, like: Any = None) -> Any:
        """Returns a saved tree as NumPy arrays. `like` is needed unless it is nested dicts."""
        import orbax.checkpoint as ocp

        folder = self._folder / str(self.step()) / name
        try:
            with ocp.StandardCheckpointer(multiprocessing_options=_alone()) as checkpointer:
                return jax.tree.map(np.asarray, checkpointer.restore(folder, like))
        except Exception as error:  # Orbax reports damage with bare Exceptions too.
            raise InputError(f"the checkpoint {folder} is damaged or incomplete") from error
