"""The one thread that uses the models. It serves the next steps of waiting requests together."""

import concurrent.futures
import contextlib
import dataclasses
import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from paracore.runtime import batching

BATCH_SENTENCES = 64  # A step joins a batch only if the batch then has no more than these.


@dataclasses.dataclass(frozen=True)
class Step:
    """A piece of a request. Steps of one `kind` have their items given to one call of `serve`."""

    serve: Callable[[list[Any]], Sequence[Any]]
    item: Any
    kind: Hashable = dataclasses.field(default_factory=object)
    sentences: int = 1


@dataclasses.dataclass(eq=False)
class _Job:
    steps: Sequence[Step]
    results: list[Any] = dataclasses.field(default_factory=list)
    future: concurrent.futures.Future[list[Any]] = dataclasses.field(
        default_factory=concurrent.futures.Future
    )

    @property
    def step(self) -> Step:
        return self.steps[len(self.results)]


def _advance(batch: Sequence[_Job]) -> None:
    """Takes a step of each job. If that fails, each is tried alone, so no error is shared."""
    try:
        with batching.only_while(lambda: not all(job.future.done() for job in batch)):
            results = batch[0].step.serve([job.step.item for job in batch])
    except Exception as error:
        if len(batch) == 1:
            with contextlib.suppress(concurrent.futures.InvalidStateError):  # It was cancelled.
                batch[0].future.set_exception(error)
        for job in batch:
            if not job.future.done():
                _advance([job])
        return
    for job, result in zip(batch, results, strict=True):
        job.results.append(result)
        if len(job.results) == len(job.steps):
            with contextlib.suppress(concurrent.futures.InvalidStateError):
                job.future.set_result(job.results)


class Worker:
    """Jobs take turns, so a short one never waits for the whole of a long one."""

    def __init__(self) -> None:
        self._jobs: list[_Job] = []
        self._lock = threading.Lock()
        self._thread = concurrent.futures.ThreadPoolExecutor(1)

    def submit(self, steps: Sequence[Step]) -> concurrent.futures.Future[list[Any]]:
        """Returns the future of the steps' results. Cancelling it stops their work too."""
        job = _Job(steps)
        if not steps:
            job.future.set_result([])
        with self._lock:
            self._jobs.append(job)
        self._thread.submit(self._drain)
        return job.future

    def _drain(self) -> None:
        batch: list[_Job] = []
        while batch := self._next_batch(batch):
            _advance(batch)

    def _next_batch(self, served: list[_Job]) -> list[_Job]:
        """Puts the jobs just served last, and takes the first job with those that can join it."""
        with self._lock:
            jobs = [job for job in self._jobs + served if not job.future.done()]
            batch = jobs[:1]
            for job in jobs[1:]:
                sentences = sum(own.step.sentences for own in (*batch, job))
                if job.step.kind == batch[0].step.kind and sentences <= BATCH_SENTENCES:
                    batch.append(job)
            self._jobs = [job for job in jobs if job not in batch]
        return batch
