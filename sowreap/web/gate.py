"""Lets requests through to the models one at a time, and turns them away when too many wait."""

import asyncio
import concurrent.futures
from collections.abc import Callable
from typing import TypeVar

import fastapi

T = TypeVar("T")


class Gate:
    def __init__(self, waiting: int):
        self._room = waiting + 1  # The free places. Only the event loop touches this count.
        self._worker = concurrent.futures.ThreadPoolExecutor(1)

    async def run(self, work: Callable[[], T]) -> T:
        if not self._room:
            message = "the server is busy; try again shortly"
            raise fastapi.HTTPException(503, message, headers={"Retry-After": "5"})
        self._room -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, work)
        finally:
            self._room += 1
