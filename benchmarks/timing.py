"""The speed benchmarks' shared helpers: sentences, a stopwatch and the peak matmul rate."""

import itertools
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import jax
import numpy as np
from absl import flags

from paracore.errors import InputError
from paracore.io.lines import read_lines
from paracore.runtime import devices

T = TypeVar("T")

THREADS = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
ROOT = Path(__file__).parents[1]
_BUNDLED = (
    "benchmarks/everyday_test.txt",
    "benchmarks/everyday_dev.txt",
    "input_pipeline/sample.tsv",
)
_INPUT = flags.DEFINE_string("input", None, "Sentences, or pairs; by default the bundled ones.")
_LIMIT = flags.DEFINE_integer("limit", None, "Use only the first so many.")


def rows(default: int) -> list[list[str]]:
    paths = [_INPUT.value] if _INPUT.value else [ROOT / name for name in _BUNDLED]
    lines = (line.split("\t") for path in paths for _, line in read_lines(path) if line.strip())
    found = list(itertools.islice(lines, _LIMIT.value or default))
    if len(found) < (_LIMIT.value or 0):
        raise InputError(f"--limit is {_LIMIT.value}, but the input has {len(found)} lines")
    return found


def sentences(default: int) -> list[str]:
    return [row[0] for row in rows(default)]


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = jax.block_until_ready(work())
    return time.perf_counter() - start, result


def warmed(work: Callable[[], T]) -> tuple[float, float, T]:
    """Returns the seconds of a second run, how much longer the first took, and the result."""
    first, (second, result) = timed(work)[0], timed(work)
    return second, max(first - second, 0), result


def torch_device() -> str:
    """Names, for PyTorch, the kind of device that JAX uses. Beside a TPU that is the CPU."""
    return "cuda" if jax.default_backend() == "gpu" else "cpu"


def matrix_rate() -> float:
    """Returns the best rate of float32 operations per second in a large matrix product."""
    size = 2048 if jax.default_backend() == "cpu" else 8192
    x = jax.device_put(np.ones((size, size), np.float32))
    multiply = jax.jit(devices.in_full_precision(lambda a: a @ a))
    return 2 * size**3 / min(timed(lambda: multiply(x))[0] for _ in range(6))


def report(**figures: Any) -> None:
    rounded = {name: round(x, 3) if isinstance(x, float) else x for name, x in figures.items()}
    print(json.dumps(rounded), flush=True)
