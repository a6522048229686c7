"""Real training processes: killed, resumed, and spread over devices."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from flax import traverse_util

from paracore.training import storage

ROOT = Path(__file__).parents[2]
TINY_REAP = [
    f"--config={ROOT / 'configs' / 'reap.py'}",
    *("--config.model.width=32", "--config.model.inner_width=32", "--config.model.layers=1"),
    *("--config.steps=24", "--config.eval_every=12", "--config.log_every=1"),
    *("--config.buckets=(32,)", "--config.batch_pieces=320", "--config.warmup_steps=2"),
]


def latest(run):
    return traverse_util.flatten_dict(storage.Checkpoints(run, "latest").restore("params"))


def losses(run):
    lines = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return [(line["step"], line["loss"]) for line in lines]


@pytest.fixture(scope="module")
def straight(launch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("straight")
    done = launch("train", *TINY_REAP, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "runs" / "reap", done


def test_with_no_data_it_trains_on_the_sample_and_the_run_decodes(launch, straight):
    run, done = straight
    assert "model-written sample" in done.stderr
    assert done.stdout == "runs/reap/export\n"
    decoded = launch(
        "paraphrase", f"--model={run}", "--text=We left early.", "--nofilter", "--format=jsonl"
    )
    assert decoded.returncode == 0, decoded.stderr
    result = json.loads(decoded.stdout)  # So young a model may never end its sentence.
    assert result["paraphrases"] or "ran past the length limit" in result["notes"][0]


def test_a_killed_run_reaches_the_same_weights(launch, straight, tmp_path):
    flags = [*TINY_REAP, f"--workdir={tmp_path}", "--config.save_seconds=0"]
    for step in (4, 12):  # With a save at every step, the kill most likely lands inside one.
        with subprocess.Popen([sys.executable, ROOT / "launch" / "train.py", *flags]) as process:
            while (
                process.poll() is None
                and (storage.Checkpoints(tmp_path, "latest").step() or 0) < step
            ):
                time.sleep(0.02)
            process.kill()
        assert process.returncode == -9
    resumed = launch("train", *flags)
    assert "resuming" in resumed.stderr and resumed.returncode == 0
    assert losses(tmp_path) == losses(straight[0])
    np.testing.assert_equal(latest(tmp_path), latest(straight[0]))


def test_four_devices_match_one(launch, straight, tmp_path):
    """With dropout on, and with ten rows, which four devices do not divide."""
    done = launch(
        "train", *TINY_REAP, f"--workdir={tmp_path}", env=os.environ | {"JAX_NUM_CPU_DEVICES": "4"}
    )
    assert done.returncode == 0, done.stderr
    np.testing.assert_allclose(losses(tmp_path), losses(straight[0]), atol=1e-4)
    ours = latest(tmp_path)
    for name, theirs in latest(straight[0]).items():
        # Softmax cancels a key's bias, so its gradient is all rounding error, which Adam scales up.
        if name[-2:] != ("key", "bias"):
            np.testing.assert_allclose(ours[name], theirs, atol=2e-4, err_msg=str(name))
