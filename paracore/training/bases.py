"""Ties a run to the very base model that it began with."""

from collections.abc import Collection
from pathlib import Path

from ml_collections import ConfigDict

from paracore.runtime import exports, hub
from paracore.runtime.checkpoints import Checkpoints


def pin_base(config: ConfigDict, workdir: Path, kinds: Collection[str]) -> None:
    """Gives `config.model.base` its commit or its absolute path, which the run then stores.

    A run that resumes keeps its own commit. One that starts from another's weights takes theirs.
    """
    if not (given := config.get("model", {}).get("base")):
        return
    latest, earlier = Checkpoints(workdir, "latest"), ""
    if latest.step():
        earlier = latest.meta()["spec"].get("base", "")
    elif config.init_from:
        earlier = exports.read_spec(Path(config.init_from), kinds).get("base", "")
    if latest.step() and given == earlier:  # An older run has no commit, and must still match.
        return
    config.model.base = hub.pinned(earlier if earlier.rpartition("@")[0] == given else given)
