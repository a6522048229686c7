"""The registry from a stored `kind`, which is also a config's `task`, to its model and its task.

Each model family lists its own kinds, since it must load them without importing this package.
"""

import functools
import pkgutil
from pathlib import Path
from typing import Any

from cpgn_jax.kinds import CPGN_KINDS, CPGN_WEIGHTS, EXPANDER_KINDS
from paracore.errors import InputError
from paracore.judging import judge
from paracore.pipeline.controls import CPGN, SOWREAP
from paracore.pipeline.tools import JOINT
from paracore.runtime import exports
from paracore.runtime.exports import Kind
from paracore.syntax import builtin
from sowreap_jax.kinds import REAP_KINDS, REAP_WEIGHTS, SOW_KINDS, SOW_WEIGHTS

AUTO = "auto"  # This stands for both families, of which each request gets the better.
# The kinds that can be a `model`, each with its family.
FAMILIES = dict.fromkeys(REAP_KINDS, SOWREAP) | dict.fromkeys(CPGN_KINDS, CPGN) | {JOINT: AUTO}
KINDS = {
    **REAP_KINDS,
    **SOW_KINDS,
    **CPGN_KINDS,
    **EXPANDER_KINDS,
    JOINT: Kind(CPGN_KINDS[JOINT].model, "sowreap.joint_task:JointTask"),
    "judge": Kind("paracore.judging.judge:Judge", "input_pipeline.judge_task:JudgeTask"),
    "parser": Kind(
        "paracore.syntax.builtin:BuiltinParser", "input_pipeline.parser_task:ParserTask"
    ),
}


def family_of(folder: Path) -> str:
    return FAMILIES[exports.read_spec(folder, FAMILIES)["kind"]]


def identity(folder: Any) -> str | None:
    """Returns a string that changes with the weights in a folder, if one is given."""
    return exports.identity(Path(folder), KINDS) if folder else None


@functools.cache
def shipped_identity() -> tuple[str | None, ...]:
    folders = REAP_WEIGHTS, SOW_WEIGHTS, CPGN_WEIGHTS, judge.WEIGHTS, builtin.WEIGHTS
    return tuple(map(identity, folders))


def task_for(config: Any) -> Any:
    if config.task not in KINDS:
        raise InputError(f"config.task must be one of {', '.join(KINDS)}, not {config.task!r}")
    return pkgutil.resolve_name(KINDS[config.task].task)(config)
