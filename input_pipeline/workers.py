"""Processes that build training batches ahead, since one cannot keep an accelerator busy."""

import itertools
import logging
import multiprocessing
import os
from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any

import jax
from ml_collections import ConfigDict

from paracore.errors import InputError, attempt
from paracore.training.task import Task


def _work(batching: Any, kind: Any, config: ConfigDict, first: int, pipe: Connection) -> None:
    if hasattr(os, "setpgrp"):
        os.setpgrp()  # Ctrl-C is for the trainer, which saves before it stops.
    logging.disable(logging.WARNING)  # The trainer has given the same warnings.
    jax.config.update("jax_platforms", "cpu")
    stream = batching(kind(config))
    try:
        for block in itertools.count(first, config.workers):
            pipe.send(attempt(stream.block, block))
    except BrokenPipeError:  # The trainer is gone.
        return


def blocks_from(batching: type, task: Task, first: int) -> Iterator[Any]:
    """Yields the blocks in order. Each worker builds its own task and `batching`."""
    context, workers = multiprocessing.get_context("spawn"), []
    try:
        for block in range(first, first + task.config.workers):
            ours, theirs = context.Pipe(duplex=False)
            given = batching, type(task), task.config, block, theirs
            process = context.Process(target=_work, args=given, daemon=True)
            process.start()
            theirs.close()
            workers.append((process, ours))
        for process, pipe in itertools.cycle(workers):
            try:
                made = pipe.recv()
            except (EOFError, OSError) as error:
                process.join()
                raise InputError(
                    f"a process that builds batches ended with status {process.exitcode}; "
                    "if memory ran out, resume with fewer config.workers"
                ) from error
            if isinstance(made, InputError):
                raise made
            yield made
    finally:
        for process, _ in workers:
            process.kill()
