"""How any command ends when the world around it fails."""

import os
import signal
import subprocess
import sys

import pytest

from paracore.runtime import hub

ENDLESS = """
from sowreap_cli import cli
def main():
    while True:
        print("a line")
cli.run(main)
"""


def start(stdout=subprocess.PIPE):
    command = [
        sys.executable,
        "-c",
        f"import signal as s; s.signal(2, s.default_int_handler){ENDLESS}",
    ]
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True)


def test_a_closed_pipe_ends_it_quietly():
    with start() as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_ctrl_c_gets_one_line():
    with start() as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("interrupted\n", 130)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_gets_one_line():
    with open("/dev/full", "w") as full, start(full) as process:
        [line] = process.stderr.readlines()
    assert "No space left" in line and process.returncode == 1


def test_with_no_network_a_cached_model_works_and_a_missing_one_is_named(tools, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("429: too many requests")

    monkeypatch.setattr(hub.huggingface_hub, "hf_hub_download", offline)
    assert hub.read_config(tools.encoder.model)["model_type"] == "bert"
    with pytest.raises(
        hub.MissingModelError, match=r"config\.json of nobody/nothing.*too many requests"
    ):
        hub.read_config("nobody/nothing")


@pytest.mark.parametrize(("shares", "setting"), [(True, "false"), (False, "None")])
def test_a_command_that_shares_a_gpu_takes_its_memory_only_as_needed(shares, setting):
    name = "XLA_PYTHON_CLIENT_PREALLOCATE"
    main = f"lambda: print(os.getenv({name!r}))"
    program = f"import os; from sowreap_cli import cli; cli.run({main}, {shares})"
    own = {key: value for key, value in os.environ.items() if key != name}
    assert subprocess.check_output([sys.executable, "-c", program], env=own, text=True).split() == [
        setting
    ]


@pytest.mark.parametrize(("name", "is_extra"), [("fastapi", True), ("numpy", False)])
def test_only_an_optional_library_is_reported_as_a_missing_extra(name, is_extra):
    main = f"def main(): raise ModuleNotFoundError('no {name}', name='{name}')"
    command = [sys.executable, "-c", f"from sowreap_cli import cli\n{main}\ncli.run(main)"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and f"no {name}" in done.stderr
    assert ("pip install '.[web]'" in done.stderr) == is_extra
