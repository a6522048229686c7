import os
import subprocess
import sys

from paracore.runtime import caches

PROGRAM = """
import jax, numpy as np
from paracore.runtime import batching, caches, devices
from sowreap_cli import cli
def main():
    run = batching.BatchedFunction(lambda w, b: b["x"].sum(1) * w, 256, (8, 16), identity="sum")
    caches.prepare()
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    print(*run(devices.replicate(np.int32(2)), [{"x": [1, 2]}, {"x": [1] * 9}] * 3))
cli.run(main)
"""


def test_a_cold_run_says_so_once_and_a_truncated_program_is_compiled_again(tmp_path):
    def said():
        own = os.environ | {"SOWREAP_CACHE": str(tmp_path)}
        command = [sys.executable, "-c", PROGRAM]
        done = subprocess.run(command, env=own, capture_output=True, text=True)
        assert done.stdout == "6 18 6 18 6 18\n", done.stderr
        return done.stderr.splitlines()

    [line] = said()
    assert line.startswith("compiling")
    path = max((tmp_path / "xla").glob("*-cache"), key=lambda own: own.stat().st_size)
    cut = path.read_bytes()[:100]
    path.write_bytes(cut)
    assert said() == [] and len(path.read_bytes()) > len(cut)


def test_trimming_keeps_what_was_used_last(tmp_path):
    for name, read, written in (("old", 1, 1), ("read", 9, 0), ("middle", 2, 2), ("new", 0, 8)):
        (tmp_path / name).write_bytes(b"0123456789")
        os.utime(tmp_path / name, (read, written))
    caches.trim(tmp_path, 25)
    assert {path.name for path in tmp_path.iterdir()} == {"read", "new"}
