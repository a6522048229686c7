"""Counts the inputs of a command that fail."""

import logging

from paracore.errors import InputError

log = logging.getLogger("sowreap")


class Tally:
    """Reports inputs that fail while the rest go on. The command fails only if all of them do."""

    def __init__(self, count: int = 0, failed: int = 0):
        self._count, self._failed = count, failed
        self._unreported = ""

    def add(self, error: str | None) -> None:
        if self._unreported:
            log.error("%s", self._unreported)
        self._count += 1
        self._failed += 0 if error is None else 1
        self._unreported = error or ""

    def finish(self) -> None:
        if self._count == self._failed <= 1:
            raise InputError(self._unreported or "the input is empty")
        summary = f"{self._failed} of {self._count} inputs could not be served"
        if self._unreported:
            log.error("%s", self._unreported)
        if self._failed == self._count:
            raise InputError(summary)
        if self._failed:
            log.warning("%s", summary)
