"""Picks the training task that a config names."""

import importlib

from ml_collections import ConfigDict

from paracore.errors import InputError
from paracore.training.task import Task

# Imported only when chosen, since they bring TensorFlow with them.
_TASKS = {
    "cpgn": ("cpgn_jax.tasks", "CpgnTask"),
    "cpgn_t5": ("cpgn_jax.tasks", "CpgnT5Task"),
    "judge": ("input_pipeline.judge_task", "JudgeTask"),
    "lenemb": ("cpgn_jax.tasks", "CpgnTask"),
    "lrpe": ("cpgn_jax.tasks", "CpgnTask"),
    "parser": ("input_pipeline.parser_task", "ParserTask"),
    "reap": ("sowreap_jax.reap_task", "ReapTask"),
    "reap_lstm": ("sowreap_jax.reap_task", "ReapTask"),
    "reap_t5": ("sowreap_jax.reap_task", "ReapT5Task"),
    "scpn_parses": ("cpgn_jax.expander_task", "ExpanderTask"),
    "sow": ("sowreap_jax.sow_task", "SowTask"),
}


def task_for(config: ConfigDict) -> Task:
    if config.task not in _TASKS:
        raise InputError(f"config.task must be one of {', '.join(_TASKS)}, not {config.task!r}")
    module, name = _TASKS[config.task]
    return getattr(importlib.import_module(module), name)(config)
