"""Shows how far a long job has got."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator

import tqdm

log = logging.getLogger("sowreap")

_SECONDS = 20  # The least time between two lines in a log.


@contextlib.contextmanager
def shown(
    total: int | None, done: int, unit: str, has_bar: bool
) -> Iterator[Callable[[int], None]]:
    """Yields a function that counts finished inputs.

    A terminal gets a bar, if `has_bar` says that no results go there. A log gets a line at times.
    """
    is_terminal, last = sys.stderr.isatty(), time.monotonic()

    def advance(count: int) -> None:
        nonlocal done, last
        done += count
        bar.update(count)
        if not is_terminal and done != total and time.monotonic() - last > _SECONDS:
            log.info("finished %s %ss", f"{done} of {total}" if total else done, unit)
            last = time.monotonic()

    is_hidden = not (has_bar and is_terminal)
    with tqdm.tqdm(total=total, initial=done, unit=unit, disable=is_hidden) as bar:
        yield advance
