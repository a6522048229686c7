"""Serves a long job whose output can be written only from all of its results, and resumes it."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator

from paracore.io import items, progress, result_files, resumable
from paracore.runtime import files
from paracore.runtime.batching import chunks
from paracore.types import Request, Result


def _served(
    requests: Iterable[Request], total: int, done: int, unit: str, serve: items.Serve
) -> Iterator[list[Result]]:
    with progress.shown(total, done, unit, has_bar=True) as advance:
        for chunk in chunks(itertools.islice(requests, done, None)):
            yield serve(chunk)
            advance(len(chunk))


@contextlib.contextmanager
def results(
    requests: Iterable[Request],
    total: int,
    unit: str,
    serve: items.Serve,
    output: str | None,
    job: resumable.Settings | None,
) -> Iterator[Iterator[Result]]:
    """Yields the results of `total` requests, in order, from which the block writes `output`.

    Results are stored beside `output` as they come, until the block succeeds, so that the same
    `job` can resume. With no file to store them beside, they are served as the block reads them.
    """
    if output is None or not (os.path.isdir(output) or files.is_replaceable(output)):
        yield itertools.chain.from_iterable(_served(requests, total, 0, unit, serve))
        return
    with resumable.staged(output, job) as sink:
        for found in _served(requests, total, sink.done, unit, serve):
            lines = "".join(map(result_files.as_json, found))
            sink.add(lines.encode(), len(found), sum(bool(result.error) for result in found))
        yield result_files.read_results(resumable.companions(output)[0], "utf-8")
