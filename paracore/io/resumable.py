"""An output file that grows beside its target, and from which a killed job can resume."""

import contextlib
import dataclasses
import hashlib
import json
import logging
import os
import stat
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import filelock

from paracore.errors import InputError
from paracore.io import migrations, paths
from paracore.runtime import files

log = logging.getLogger("sowreap")

PROGRESS_VERSION = 2

Settings = Mapping[str, Any]  # Everything that affects a job's results, as JSON values.


def fingerprint(job: Settings) -> str:
    """Hashes the settings that are not None, so that adding an unset one changes nothing."""
    given = {name: value for name, value in job.items() if value is not None}
    return hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()


@dataclasses.dataclass
class Output:
    """An output stream that holds `done` inputs, of which `failed` could not be served."""

    stream: IO[bytes]
    done: int = 0
    failed: int = 0
    journal: tuple[Path, str] | None = None  # The progress file and the job's fingerprint.
    first_version: int = PROGRESS_VERSION  # The version under which the job began.

    def add(self, content: bytes, done: int, failed: int) -> None:
        self.stream.write(content)
        self.stream.flush()
        self.done, self.failed = self.done + done, self.failed + failed
        if self.journal:
            os.fsync(self.stream.fileno())
            state = {"done": self.done, "failed": self.failed, "bytes": self.stream.tell()}
            job = {"format_version": PROGRESS_VERSION, "job": self.journal[1]}
            files.write_json(self.journal[0], job | state | {"first_version": self.first_version})


def companions(path: str) -> list[Path]:
    """Returns the files that are written beside `path` while a job runs."""
    return [Path(f"{Path(path).resolve()}.{suffix}") for suffix in ("partial", "progress", "lock")]


def check_output(path: str, source: str | None) -> None:
    """Refuses an output that would replace the input, or whose name promises another format."""
    paths.check_spared(source, (path, *companions(path)))
    if paths.kind_of(path) is paths.Kind.BINARY:
        raise InputError(
            f"cannot write {path}: a {files.extension(path)} file is not text; name it .csv or .txt"
        )


def _earlier(partial: Path, progress: Path, job: Settings | None) -> dict[str, int]:
    if not (partial.is_file() and progress.is_file()):
        progress.unlink(missing_ok=True)
        return {"done": 0, "failed": 0, "bytes": 0, "first_version": PROGRESS_VERSION}
    again = f"delete {progress} to start the job again"
    try:
        state = files.read_json(progress)
    except InputError as error:
        raise InputError(f"{error}; {again}") from error
    files.check_version(state, PROGRESS_VERSION, progress)
    of_version = migrations.version_1_fingerprint if state["format_version"] == 1 else fingerprint
    if not job or state["job"] != of_version(job):
        raise InputError(
            f"{partial} holds {state['done']} finished inputs of a job with other input, flags or "
            f"models; run that job again, choose another --output, or {again}"
        )
    if state["bytes"] > partial.stat().st_size:
        raise InputError(f"{partial} has been cut short; {again}")
    log.info("resuming after %d inputs", state["done"])
    return {"first_version": state["format_version"], **state}


@contextlib.contextmanager
def _locked(lock: Path, path: str) -> Iterator[None]:
    """Holds the lock of the output `path`, and deletes its file before another job can take it."""
    held = filelock.FileLock(lock, timeout=0)
    try:
        held.acquire()
    except filelock.Timeout as error:
        raise InputError(f"another job is writing {path}") from error
    try:
        yield
    finally:
        try:
            lock.unlink(missing_ok=True)
        except PermissionError:  # Windows deletes no open file, so there it is safe to wait.
            held.release()
            with contextlib.suppress(OSError):
                lock.unlink()
        finally:
            held.release()


@contextlib.contextmanager
def staged(path: str, job: Settings | None) -> Iterator[Output]:
    """Opens the partial file beside `path`, which only the same `job` may resume.

    If the block fails, what a `job` has finished is kept. Otherwise the partial file is deleted.
    """
    target = Path(path).resolve()
    partial, progress, lock = companions(path)
    with files.writing(path), contextlib.ExitStack() as stack:
        stack.enter_context(_locked(lock, path))
        state = _earlier(partial, progress, job)
        journal = (progress, fingerprint(job)) if job else None
        closing = stack.enter_context(contextlib.ExitStack())
        stream = stack.enter_context(partial.open("ab"))
        output = Output(stream, state["done"], state["failed"], journal, state["first_version"])
        is_finished = False
        try:
            if target.exists():  # The new text must be as private as the old.
                partial.chmod(target.stat().st_mode & 0o666 | stat.S_IWUSR)
            stream.truncate(state["bytes"])  # Any later bytes are of an unfinished chunk.
            yield output
            is_finished = True
        finally:
            if is_finished or not (job and output.done > output.failed):
                for leftover in (progress, partial):  # These go once the stream is closed.
                    closing.callback(leftover.unlink, missing_ok=True)


@contextlib.contextmanager
def opened(path: str | None, job: Settings | None) -> Iterator[Output]:
    """Opens `path`, or else standard output. A file is replaced only once the block succeeds."""
    if path is None or not files.is_replaceable(path):
        with files.writing(path or "the output"), contextlib.ExitStack() as stack:
            yield Output(stack.enter_context(open(path, "wb")) if path else sys.stdout.buffer)
        return
    with staged(path, job) as output:
        yield output
        output.stream.close()
        files.publish(companions(path)[0], Path(path).resolve())
