"""Stored arrays give a task the examples that its records gave, and need no TensorFlow."""

import importlib
import os

import numpy as np
import pytest

from input_pipeline import arrays
from input_pipeline.stream import Stream
from paracore.errors import InputError
from paracore.runtime.checkpoints import Checkpoints
from paracore.training.config import overridden
from paracore.training.task import Position
from sowreap.registry import task_for


def task(name, data, **settings):
    config = importlib.import_module(f"configs.{name}").get_config()
    config.update(data=str(data), monotone_weight=1.0)
    config.update(settings)
    return task_for(config)


@pytest.mark.parametrize("name", ["reap", "sow", "cpgn"])
def test_arrays_hold_the_draws_of_their_records(prepared, tmp_path, name):
    original = task(name, prepared)
    arrays.write(original, tmp_path, epochs=3, most_bytes=2**20)
    stored = task(name, tmp_path)
    assert (stored.spec, stored.vocabulary) == (original.spec, original.vocabulary)
    np.testing.assert_equal(list(Stream(stored).dev()), list(Stream(original).dev()))
    for block in range(3):
        drawn = original.data.train(0, np.random.default_rng([0, block]))
        assert drawn
        np.testing.assert_equal(stored.data.train(block, None), drawn)


def test_arrays_keep_to_their_room(prepared, tmp_path):
    reap = task("reap", prepared)
    room = arrays.write(reap, tmp_path / "all", 3, 2**20)["bytes"] - 1
    assert len(arrays.write(reap, tmp_path / "some", 3, room)["examples"]) == 2
    with pytest.raises(InputError, match="bytes for one block"):
        arrays.write(reap, tmp_path / "none", 3, 100)
    with pytest.raises(InputError, match="already holds arrays"):
        arrays.write(reap, tmp_path / "all", 3, room)


def test_other_settings_and_damage_are_refused(prepared, tmp_path):
    arrays.write(task("cpgn", prepared), tmp_path, 1, 2**20)
    (tmp_path / "block-00000.npz").write_bytes(b"PK\x03\x04 cut")
    for name, settings, message in (
        ("cpgn", {"monotone_weight": 0.5}, r"written with config\.monotone_weight=1\.0"),
        ("cpgn", {"constraints": "length"}, "another task, settings or release"),
        ("lenemb", {}, "another task, settings or release"),
        ("cpgn", {}, r"block-00000\.npz is missing or damaged"),
    ):
        with pytest.raises(InputError, match=message):
            next(Stream(task(name, tmp_path, **settings)).train(Position()))


def test_a_setting_goes_to_each_config_that_has_it():
    configs = {n: importlib.import_module(f"configs.{n}").get_config() for n in ("reap", "cpgn")}
    changes = overridden(configs, {"steps": 7, "model.heads": 2})
    assert changes["cpgn"] == {"steps": 7} and configs["reap"].model.heads == 2
    with pytest.raises(InputError, match=r"has the setting model\.head$"):
        overridden(configs, {"model.head": 2})
    with pytest.raises(InputError, match="cannot set steps to 'many'"):
        overridden(configs, {"steps": "many"})


def test_a_piece_of_training_needs_no_tensorflow(verb, launch, prepared, tmp_path):
    tiny = "model.width=8 model.inner_width=8 model.layers=1 buckets=(32,) batch_pieces=64"
    flags = [f"--arrays={tmp_path}", "--models=reap", *(f"--set={s}" for s in tiny.split())]
    verb("papers", *flags, f"--records={prepared}", "--epochs=2")
    (tmp_path / "tensorflow.py").write_text("raise ImportError('there is no TensorFlow here')")
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    env = os.environ | {"PYTHONPATH": path}
    done = launch("papers", *flags, "--seconds=0", cwd=tmp_path, env=env)
    assert done.returncode == 143 and "run it again" in done.stderr, done.stderr
    assert Checkpoints(tmp_path / "runs" / "reap", "latest").step() == 1
