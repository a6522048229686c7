"""The settings that every config has."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from paracore.errors import InputError
from paracore.runtime.checkpoints import Checkpoints

log = logging.getLogger("sowreap")

# These settings may change when a run resumes. Data may move, since its fingerprint is checked.
ADJUSTABLE = frozenset(
    [
        "data",
        "extra_labels",
        "paraphrases",
        "steps",
        "patience",
        "log_every",
        "eval_every",
        "save_seconds",
        "init_from",
        "average_with",
        "accumulate",
        "workers",
    ]
)


def base_config(task: str) -> ConfigDict:
    config = ConfigDict()
    config.task = task
    config.revision = 1  # It goes up when a shipped config changes: see `config_of_run`.
    config.data = ""  # A folder of records or arrays; empty means the bundled sample.
    config.init_from = ""  # A run or export of the same shape whose weights to start from.
    config.average_with = ""  # Another, whose weights are averaged with those of `init_from`.
    config.seed = 0

    config.steps = 10_000
    config.batch_pieces = 1024  # The batch's rows times its bucket length, over all devices.
    config.accumulate = 1  # The number of parts that a batch is split into, to save memory.
    config.workers = 0  # The number of processes that build batches; with 0, a thread does.
    config.buckets = (12, 16, 24, 32, 48, 72)  # The padded lengths. Longer examples are left out.
    config.learning_rate = 1e-3
    config.warmup_steps = 100
    config.decay_share = 0.5  # The rate falls linearly to zero over this last share of the steps.
    config.adam_beta2 = 0.98
    config.clip_norm = 1.0
    config.precision = "float32"  # Matrix products may use bfloat16; the weights stay float32.

    config.log_every = 50
    config.eval_every = 500
    config.save_seconds = 120.0
    config.patience = 5  # A run stops after this many evaluations with no gain, unless it is 0.
    config.dev_examples = 1000
    return config


def pairs_config(task: str) -> ConfigDict:
    """Returns the config for training on prepared records. Its defaults select every pair."""
    config = base_config(task)
    config.select = {  # The lowest and highest value of each score that a pair may have.
        "shorter_length": (1, 1000),
        "longer_length": (1, 1000),
        "length_ratio": (0.0, 1000.0),
        "reordering": (0.0, 1000.0),
        "tau": (-1.0, 1.0),
        "overlap": (0.0, 1.0),
        "bertscore": (-1.0, 2.0),
        "facts_kept": (0, 1),
        "corpus_score": (-1000.0, 1000.0),
    }
    config.monotone_weight = 0.0  # The chance of using a pair that fails only reordering or tau.
    config.corpus_weights = {}  # The chance of using a pair in an epoch, by corpus; 1 if unlisted.
    return config


def overridden(
    configs: Mapping[str, ConfigDict], settings: Mapping[str, Any]
) -> dict[str, dict[str, Any]]:
    """Changes each setting in every config that has it, and returns each config's changes."""
    changes: dict[str, dict[str, Any]] = {name: {} for name in configs}
    for setting, value in settings.items():
        try:
            owners = [name for name, config in configs.items() if config.get(setting) is not None]
            for name in owners:
                configs[name].update_from_flattened_dict({setting: value})
                changes[name][setting] = value
        except TypeError as error:
            raise InputError(f"cannot set {setting} to {value!r}: {error}") from error
        if not owners:
            raise InputError(f"no config among {', '.join(configs)} has the setting {setting}")
    return changes


def config_of_run(config: ConfigDict, workdir: Path, overrides: Mapping[str, Any]) -> ConfigDict:
    """Returns `config`, unless `workdir` holds a run that began under another revision of it.

    That run goes on under its stored settings, with the `overrides` from the command line.
    """
    latest = Checkpoints(workdir, "latest")
    stored = ConfigDict(latest.meta()["config"]) if latest.step() else config
    if stored.task != config.task or stored.get("revision", 1) == config.get("revision", 1):
        return config
    log.info("%s began under another revision of the config, and keeps its settings", workdir)
    try:
        with stored.lock().ignore_type():  # JSON has turned its tuples into lists.
            stored.update_from_flattened_dict(dict(overrides))
    except (AttributeError, KeyError) as error:
        raise InputError(f"the run in {workdir} has no such setting: {error}") from error
    return stored
