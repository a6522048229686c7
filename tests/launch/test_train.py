"""Real training processes: killed, resumed, and spread over devices and hosts."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from flax import traverse_util

from paracore.runtime.checkpoints import Checkpoints

ROOT = Path(__file__).parents[2]
TINY_REAP = [
    "--config=configs/reap.py",
    *("--config.select.shorter_length=(1,99)", "--config.monotone_weight=1"),
    "--config.select.length_ratio=(0,99)",
    *("--config.model.width=32", "--config.model.inner_width=32", "--config.model.layers=1"),
    *("--config.steps=14", "--config.eval_every=7", "--config.log_every=1"),
    *("--config.buckets=(32,)", "--config.batch_pieces=320", "--config.warmup_steps=2"),
]


def latest(run):
    return traverse_util.flatten_dict(Checkpoints(run, "latest").restore("params"))


def losses(run):
    lines = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return [(line["step"], line["loss"]) for line in lines]


@contextlib.contextmanager
def started(*flags):
    """A trainer, which is killed at the end of the block."""
    command = [sys.executable, ROOT / "launch" / "train.py", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_step(run, step, *processes):
    while (Checkpoints(run, "latest").step() or 0) < step:
        for process in processes:
            assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


@pytest.fixture(scope="module")
def straight(launch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("straight")
    done = launch("train", *TINY_REAP, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "runs" / "reap", done


def test_with_no_data_it_trains_on_the_sample(straight):
    run, done = straight
    assert "model-written sample" in done.stderr and done.stdout == "runs/reap/export\n"
    assert losses(run)[-1][1] < losses(run)[0][1]


def test_a_killed_run_reaches_the_same_weights(launch, straight, tmp_path):
    flags = [*TINY_REAP, f"--workdir={tmp_path}", "--config.save_seconds=0"]
    with started(*flags) as process:  # It saves at every step, so the kill likely lands in a save.
        wait_for_step(tmp_path, 7, process)
    assert process.returncode == -9
    resumed = launch("train", *flags)
    assert "resuming" in resumed.stderr and resumed.returncode == 0
    assert losses(tmp_path) == losses(straight[0])
    np.testing.assert_equal(latest(tmp_path), latest(straight[0]))


def assert_same_run(run, straight):
    np.testing.assert_allclose(losses(run), losses(straight), atol=1e-4)
    ours = latest(run)
    for name, theirs in latest(straight).items():
        # Softmax cancels a key's bias, so its gradient is all rounding error, which Adam scales up.
        if name[-2:] != ("key", "bias"):
            np.testing.assert_allclose(ours[name], theirs, atol=2e-4, err_msg=str(name))


def test_two_processes_and_four_devices_match_one(launch, straight, tmp_path):
    """Two processes are stopped, resumed and stopped; four devices that accumulate finish.

    Dropout is on, and there are ten rows, which four devices do not divide.
    """
    [records] = Path(os.environ["SOWREAP_CACHE"]).glob("sample-*")
    flags = [*TINY_REAP, f"--workdir={tmp_path}", f"--config.data={records}"]
    flags += ["--config.save_seconds=0"]
    for step in (2, 6):
        with socket.create_server(("127.0.0.1", 0)) as free:
            cluster = [f"--coordinator=127.0.0.1:{free.getsockname()[1]}", "--processes=2"]
        own = [*flags, *cluster]
        with started(*own, "--process=0") as first, started(*own, "--process=1") as second:
            wait_for_step(tmp_path, step, first, second)
            second.terminate()
            messages = [each.communicate(timeout=120)[1] for each in (first, second)]
        assert [first.returncode, second.returncode] == [143, 143], messages
        saved = Checkpoints(tmp_path, "latest").step()
        assert all(f"stopped at step {saved} and saved" in message for message in messages)
        assert ("resuming" in messages[1]) == (step != 2)
    four = os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "4"}
    done = launch("train", *flags, "--config.accumulate=2", env=four)
    assert done.returncode == 0, done.stderr
    assert_same_run(tmp_path, straight[0])
