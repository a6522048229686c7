"""Times one sentence from the command line with warm caches, against importing JAX and Flax."""

import functools
import os
import statistics
import subprocess
import sys

import timing

from sowreap_cli import cli

_TEXT = "We stayed at home because the roads were covered in ice."


def _seconds(*arguments: str) -> float:
    command = [sys.executable, *arguments]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Slow imports would flatter the ratio.
    run = functools.partial(subprocess.run, command, check=True, capture_output=True)
    run()
    return statistics.median(timing.timed(run)[0] for _ in range(5))


def main() -> None:
    imports = _seconds("-c", "import jax, flax, flax.linen")
    sentence = _seconds(str(timing.ROOT / "launch" / "paraphrase.py"), f"--text={_TEXT}")
    timing.report(import_seconds=imports, seconds=sentence, ratio=sentence / imports)


if __name__ == "__main__":
    cli.run(main)
