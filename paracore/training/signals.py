"""Signal handling that lets a run save a checkpoint before it stops."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any

_STOPPING = (signal.SIGTERM, signal.SIGINT)


class Stopped(Exception):
    """A run was told to stop, and has saved."""

    def __init__(self, message: str, number: int):
        super().__init__(message)
        self.status = 128 + number


@contextlib.contextmanager
def noting() -> Iterator[list[int]]:
    """Yields a list that records the first SIGTERM or Ctrl-C. A second one acts at once."""
    received: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    usual = {number: signal.getsignal(number) for number in _STOPPING if is_main}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def note(number: int, _: Any) -> None:
        received.append(number)
        restore()

    for number in usual:
        signal.signal(number, note)
    try:
        yield received
    finally:
        restore()
