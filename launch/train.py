"""Trains a model, or resumes its run: train --config=configs/reap.py [--config.data=DIR]."""

import sys
from pathlib import Path

from absl import flags
from ml_collections import config_flags

from paracore.errors import InputError
from sowreap_cli import cli, configs

_CONFIG = config_flags.DEFINE_config_file("config", None, "A config file, or a shipped one's name.")
_WORKDIR = flags.DEFINE_string("workdir", None, "The run's folder; by default runs/CONFIG.")
_PROFILE = flags.DEFINE_bool(
    "profile", False, "Trace a few steps into the run's tensorboard folder."
)
_COORDINATOR = flags.DEFINE_string("coordinator", None, "For many hosts: process 0's HOST:PORT.")
_PROCESSES = flags.DEFINE_integer("processes", None, "How many processes there are.")
_PROCESS = flags.DEFINE_integer("process", None, "This one's number, from 0.")
_DETECT = flags.DEFINE_bool(
    "detect_cluster", False, "Have JAX find those, as on TPU pods and Slurm."
)


def main() -> None:
    config = _CONFIG.value
    if config is None:
        raise InputError("name a config, as in --config=configs/reap.py")
    from input_pipeline.stream import Stream
    from paracore.runtime import files, hosts
    from paracore.training import trainer
    from paracore.training.bases import pin_base
    from paracore.training.config import config_of_run
    from sowreap.registry import KINDS, task_for

    if (_DETECT.value or _COORDINATOR.value) and not config.data:
        raise InputError("several processes need prepared records as --config.data")
    hosts.join(_COORDINATOR.value, _PROCESSES.value, _PROCESS.value, _DETECT.value)
    file = Path(config_flags.get_config_filename(flags.FLAGS["config"]))
    workdir = files.local_folder(_WORKDIR.value or f"runs/{file.stem}", "--workdir")
    config = config_of_run(config, workdir, config_flags.get_override_values(flags.FLAGS["config"]))
    pin_base(config, workdir, KINDS)
    task = task_for(config)
    print(trainer.train(task, Stream(task), workdir, _PROFILE.value))


def with_shipped_config(before: str, argument: str) -> str:
    """Outside a checkout, `reap` and `configs/reap.py` both mean the installed file."""
    flag = "--config=" if argument.startswith("--config=") else ""
    given = Path(argument.removeprefix(flag))
    if not (flag or before == "--config") or str(given.parent) not in (".", "configs"):
        return argument
    shipped = Path(configs.__file__).with_name(f"{given.stem}.py")
    return f"{flag}{shipped}" if shipped.is_file() and not given.is_file() else argument


if __name__ == "__main__":
    sys.argv[1:] = map(with_shipped_config, sys.argv, sys.argv[1:])
    cli.run(main, shares_gpu=False)
