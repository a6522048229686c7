"""Keeps other sites from using the server through a browser."""

import urllib.parse

import fastapi
from fastapi import responses
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def _refusal(request: fastapi.Request, is_local: bool) -> str | None:
    origin = request.headers.get("origin")
    if is_local and request.url.hostname not in LOOPBACK:
        return "this server answers to localhost only"
    if origin and urllib.parse.urlsplit(origin).netloc != request.headers.get("host"):
        return "requests from other sites are refused"
    return None


class Guard:
    """This is plain ASGI middleware, since FastAPI's own kind hides that a client has left."""

    def __init__(self, app: ASGIApp, is_local: bool):
        self._app, self._is_local = app, is_local

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._app
        if scope["type"] == "http" and (why := _refusal(fastapi.Request(scope), self._is_local)):
            answer = responses.JSONResponse({"detail": why}, 403)
        await answer(scope, receive, send_with_headers)
