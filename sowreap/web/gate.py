"""Lets requests through to the models one at a time, and turns them away when too many wait."""

import asyncio
import concurrent.futures
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import fastapi
from starlette.requests import ClientDisconnect

T = TypeVar("T")

RETRY_SECONDS = 5


async def _departure(request: fastapi.Request) -> None:
    """Returns once the client has closed its connection."""
    while (await request.receive())["type"] != "http.disconnect":
        pass


def _take(steps: Sequence[Callable[[], T]], dropped: threading.Event) -> list[T]:
    return [step() for step in steps if not dropped.is_set()]


class Gate:
    def __init__(self, waiting: int):
        self.room = waiting + 1  # The free places. Only the event loop changes this count.
        self._worker = concurrent.futures.ThreadPoolExecutor(1)

    async def run(self, request: fastapi.Request, steps: Sequence[Callable[[], T]]) -> list[T]:
        """Returns the result of each step. The request's body must already have been read.

        If the client leaves, its place is freed at once and no further step is started.
        """
        if await request.is_disconnected():
            raise ClientDisconnect
        if not self.room:
            message = "the server is busy; try again shortly"
            raise fastapi.HTTPException(503, message, headers={"Retry-After": str(RETRY_SECONDS)})
        self.room -= 1
        dropped = threading.Event()
        work = asyncio.get_running_loop().run_in_executor(self._worker, _take, steps, dropped)
        departure = asyncio.create_task(_departure(request))
        racing: list[asyncio.Future[Any]] = [work, departure]
        try:
            await asyncio.wait(racing, return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise ClientDisconnect
            return work.result()
        finally:
            dropped.set()
            work.cancel()
            departure.cancel()
            self.room += 1
