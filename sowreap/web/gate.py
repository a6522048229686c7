"""Lets requests through to the models, and turns them away when too many wait."""

import asyncio
from collections.abc import Sequence
from typing import Any

import fastapi
from starlette.requests import ClientDisconnect

from sowreap.web.worker import Step, Worker

RETRY_SECONDS = 5


async def _departure(request: fastapi.Request) -> None:
    """Returns once the client has closed its connection."""
    while (await request.receive())["type"] != "http.disconnect":
        pass


class Gate:
    def __init__(self, waiting: int):
        self.room = waiting + 1  # The free places. Only the event loop changes this count.
        self._worker = Worker()

    async def run(self, request: fastapi.Request, steps: Sequence[Step]) -> list[Any]:
        """Returns the result of each step. The request's body must already have been read.

        If the client leaves, its place is freed at once and no further step is started.
        """
        if await request.is_disconnected():
            raise ClientDisconnect
        if not self.room:
            message = "the server is busy; try again shortly"
            raise fastapi.HTTPException(503, message, headers={"Retry-After": str(RETRY_SECONDS)})
        job = self._worker.submit(steps)
        self.room -= 1
        work = asyncio.wrap_future(job)
        departure = asyncio.create_task(_departure(request))
        racing: list[asyncio.Future[Any]] = [work, departure]
        try:
            await asyncio.wait(racing, return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise ClientDisconnect
            return work.result()
        finally:
            job.cancel()
            work.cancel()
            departure.cancel()
            self.room += 1
