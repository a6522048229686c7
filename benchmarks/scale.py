"""Measures the time, peak memory and compiled shapes of `paraphrase` on N lines and on 10 N.

The longer file repeats the shorter one, so that both have the same mix of lengths. No result is
reused between lines. The script runs only on Linux.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import timing

from paracore.runtime import caches
from sowreap_cli import cli


def _measure(lines: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.txt")
        source.write_text("\n".join(lines), "utf-8")
        command = [sys.executable, str(timing.ROOT / "launch" / "paraphrase.py")]
        process = subprocess.Popen([*command, f"--input={source}", f"--output={folder}/out.jsonl"])
        seconds, (_, status, usage) = timing.timed(lambda: os.wait4(process.pid, 0))
    if status:
        sys.exit("paraphrase failed")
    traces = len(list((caches.root() / "traces").iterdir()))
    return {"seconds": seconds, "gigabytes": usage.ru_maxrss / 2**20, "cached_shapes": traces}


def main() -> None:
    lines = timing.sentences(64)
    _measure(lines)  # The first run compiles, so its figures are dropped.
    few, many = _measure(lines), _measure(lines * 10)
    timing.report(lines=len(lines), **few)
    timing.report(lines=len(lines) * 10, **many)
    timing.report(**{f"{name}_ratio": many[name] / few[name] for name in few})


if __name__ == "__main__":
    cli.run(main)
