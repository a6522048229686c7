"""Measures the time, peak memory and compiled shapes of `paraphrase --num=3` as a job grows.

N lines are run with empty caches, then again, and then `--times` over in one file, which has the
same mix of lengths. With fewer lines than a chunk has, repeats share some work.
The script runs only on Linux.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import timing
from absl import flags

from sowreap_cli import cli

_TIMES = flags.DEFINE_integer("times", 10, "How much longer the last job is; 1 leaves it out.")


def _measure(lines: list[str], cache: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.txt")
        source.write_text("\n".join(lines), "utf-8")
        command = [sys.executable, str(timing.ROOT / "launch" / "paraphrase.py"), "--num=3"]
        command += [f"--input={source}", f"--output={folder}/out.jsonl"]
        process = subprocess.Popen(command, env=os.environ | {"SOWREAP_CACHE": cache})
        seconds, (_, status, usage) = timing.timed(lambda: os.wait4(process.pid, 0))
    if status:
        sys.exit("paraphrase failed")
    shapes = len(list(Path(cache, "traces").iterdir()))
    return {"seconds": seconds, "gigabytes": usage.ru_maxrss / 2**20, "shapes": shapes}


def main() -> None:
    lines = timing.sentences(50)
    jobs = {"first": lines, "warm": lines}
    if _TIMES.value > 1:
        jobs["long"] = lines * _TIMES.value
    with tempfile.TemporaryDirectory() as cache:
        for name, own in jobs.items():
            timing.report(run=name, lines=len(own), **_measure(own, cache))


if __name__ == "__main__":
    cli.run(main)
