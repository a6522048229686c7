"""Trains the papers' networks from stored arrays, a few minutes at a time.

papers --records=DIR --arrays=DIR    # This writes the arrays.
papers --arrays=DIR [--runs=DIR]     # This needs no TensorFlow. Run it until its status is 0.
"""

import ast
import importlib
import logging
import time

from absl import flags

from paracore.errors import InputError
from sowreap_cli import cli

log = logging.getLogger("sowreap")

_STARTED = time.monotonic()
_FROM_SCRATCH = (
    "reap sow cpgn cpgn_helped transformer reap_lstm unconstrained lenemb lrpe scpn scpn_parses"
)
_FOR_ACCELERATORS = {"batch_pieces": 8192, "precision": "bfloat16"}

_ARRAYS = flags.DEFINE_string("arrays", None, "The folder of arrays, with a subfolder a model.")
_MODELS = flags.DEFINE_list("models", "reap,sow,cpgn", f"Any of: {_FROM_SCRATCH}.")
_SET = flags.DEFINE_multi_string("set", [], "NAME=VALUE, for each config that has the setting.")
_RECORDS = flags.DEFINE_string("records", None, "Prepared records, to write the arrays from.")
_MEBIBYTES = flags.DEFINE_float("mebibytes", 60, "The most that the arrays take.", lower_bound=0)
_EPOCHS = flags.DEFINE_integer("epochs", 20, "The most epochs of draws to store.", lower_bound=1)
_RUNS = flags.DEFINE_string("runs", "runs", "The folder for the runs, named after their configs.")
_SECONDS = flags.DEFINE_float("seconds", 540, "Save and stop after this long.", lower_bound=0)


def main() -> None:
    from input_pipeline import arrays
    from input_pipeline.stream import Stream
    from paracore.runtime import files
    from paracore.training import trainer
    from paracore.training.config import config_of_run, overridden
    from sowreap.registry import task_for

    if not _ARRAYS.value:
        raise InputError("give --arrays=DIR")
    if not _MODELS.value or not set(_MODELS.value) <= set(_FROM_SCRATCH.split()):
        raise InputError(f"--models takes any of {_FROM_SCRATCH.replace(' ', ', ')}")
    configs = {
        name: importlib.import_module(f"sowreap_cli.configs.{name}").get_config()
        for name in _MODELS.value
    }
    own = overridden(configs, _FOR_ACCELERATORS | dict(map(_setting, _SET.value)))
    for name, config in configs.items():
        folder = files.local_folder(_ARRAYS.value, "--arrays") / name
        if _RECORDS.value:
            config.data, room = _RECORDS.value, int(_MEBIBYTES.value * 2**20 / len(configs))
            written = arrays.write(task_for(config), folder, _EPOCHS.value, room)
            print(f"{folder}: {sum(written['examples'])} examples in {written['bytes']} bytes")
            continue
        if not (folder / arrays.MANIFEST).is_file():
            raise InputError(f"{folder} holds no arrays; write them with --records=DIR")
        config.data, run = str(folder), files.local_folder(_RUNS.value, "--runs") / name
        task = task_for(config_of_run(config, run, own[name] | {"data": config.data}))
        log.info("training %s", run)
        print(trainer.train(task, Stream(task), run, deadline=_STARTED + _SECONDS.value))


def _setting(text: str) -> tuple[str, object]:
    """Reads NAME=VALUE. A value that is no Python literal is a string."""
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, not {text!r}")
    try:
        return name, ast.literal_eval(value)
    except (SyntaxError, ValueError):
        return name, value


if __name__ == "__main__":
    cli.run(main)
