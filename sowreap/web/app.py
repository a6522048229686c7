"""The HTTP routes of the server."""

import dataclasses
import functools
import json
import urllib.parse
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import fastapi
import pydantic
from fastapi import responses, staticfiles

from paracore.errors import InputError
from paracore.io import items, result_files
from paracore.types import MAX_NUM, Options, Request, Result
from sowreap.paraphraser import Paraphraser
from sowreap.web import phrases
from sowreap.web.gate import Gate

MAX_BYTES, MAX_RECORDS = 100_000, 64
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LINES, _JSON = "application/x-ndjson", "application/json"
_OPTIONS = ("num", "seed")  # The options that a record may set for itself.
_STATIC = Path(__file__).parent / "static"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


async def _body(request: fastapi.Request) -> str:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BYTES:
            raise fastapi.HTTPException(413, f"the body is over the limit of {MAX_BYTES} bytes")
    try:
        return body.decode("utf-8-sig")
    except UnicodeError as error:
        raise InputError("the body is not UTF-8") from error


def _read(body: str) -> tuple[list[items.Item], type | None]:
    """Returns the items and the body's shape: dict for an object, list for an array, else None."""
    lines = [(n, line) for n, line in enumerate(body.split("\n"), 1) if line.strip()]
    shape: type | None
    try:
        whole = items.parse_json(body)
    except InputError:
        if len(lines) < 2:
            raise
        found, shape = [items.from_json(*line) for line in lines], None
    else:
        records, shape = (whole, list) if isinstance(whole, list) else ([whole], dict)
        found = [items.from_fields(*numbered) for numbered in enumerate(records, 1)]
    if len(found) > MAX_RECORDS:
        raise fastapi.HTTPException(413, f"{len(found)} records; the limit is {MAX_RECORDS}")
    return [items.numbered(item, number) for number, item in enumerate(found, 1)], shape


def _serve(
    paraphraser: Paraphraser, found: Sequence[items.Item], shared: dict[str, Any]
) -> list[Any]:
    groups: dict[str, list[int]] = {}
    for index, item in enumerate(found):
        own = {name: item.carried[name] for name in _OPTIONS if name in item.carried}
        groups.setdefault(json.dumps(shared | own), []).append(index)
    records = {}
    for options, places in groups.items():
        serve = functools.partial(paraphraser.run, options=Options(**json.loads(options)))
        for index, result in zip(
            places, items.served([found[i] for i in places], serve), strict=True
        ):
            carried = {k: v for k, v in found[index].carried.items() if k not in _OPTIONS}
            records[index] = result_files.as_json(result, carried)
    return [records[index] for index in range(len(found))]


def _schema(kind: type) -> dict[str, Any]:
    """Returns the JSON schema of a type, with its definitions written out in place."""
    schema = pydantic.TypeAdapter(kind).json_schema()
    text = json.dumps({name: part for name, part in schema.items() if name != "$defs"})
    for name, part in schema.get("$defs", {}).items():
        text = text.replace(json.dumps({"$ref": f"#/$defs/{name}"}), json.dumps(part))
    return json.loads(text)


def _content(kind: type) -> dict[str, Any]:
    one = _schema(kind)
    either = {"anyOf": [one, {"type": "array", "items": one}]}
    return {"content": {_JSON: {"schema": either}, _LINES: {"schema": one}}}


def _refusal(request: fastapi.Request, is_local: bool) -> str | None:
    """Returns any reason to refuse, so other sites cannot use the server through a browser."""
    origin = request.headers.get("origin")
    if is_local and request.url.hostname not in LOOPBACK:
        return "this server answers to localhost only"
    if origin and urllib.parse.urlsplit(origin).netloc != request.headers.get("host"):
        return "requests from other sites are refused"
    return None


def create_app(
    paraphraser: Paraphraser, usual: Options, waiting: int, is_local: bool = True
) -> fastapi.FastAPI:
    """Returns the web application, in which at most `waiting` requests wait while one is served."""
    app, gate = fastapi.FastAPI(title="sowreap", docs_url=None, redoc_url=None), Gate(waiting)

    @app.middleware("http")
    async def guard(
        request: fastapi.Request, proceed: Callable[[fastapi.Request], Awaitable[fastapi.Response]]
    ) -> fastapi.Response:
        refusal = _refusal(request, is_local)
        response = (
            responses.JSONResponse({"detail": refusal}, 403) if refusal else await proceed(request)
        )
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(InputError)
    def explain(_: fastapi.Request, error: InputError) -> fastapi.Response:
        return fastapi.Response(json.dumps({"detail": str(error)}), 400, media_type=_JSON)

    @app.post(
        "/paraphrase",
        openapi_extra={"requestBody": {"required": True, **_content(Request)}},
        responses={
            200: {"description": "One record for each request, in order.", **_content(Result)},
            400: {"description": "The body is not JSON, or an option is out of range."},
            413: {"description": f"Over {MAX_BYTES} bytes or {MAX_RECORDS} records."},
            503: {"description": "The queue is full. See the Retry-After header."},
        },
    )
    async def paraphrase(
        request: fastapi.Request,
        num: Annotated[int | None, fastapi.Query(ge=1, le=MAX_NUM)] = None,
        seed: int | None = None,
        nofilter: bool | None = None,
        nohard: bool | None = None,
    ) -> fastapi.Response:
        """Takes JSON Lines, one JSON object or an array of them, and answers in the same form.

        A record that cannot be served gets its `error`, and the others go on. A record may have its
        own `num` and `seed`. Any other key that is no control comes back unchanged.
        """
        found, shape = _read(await _body(request))
        given = {"num": num, "seed": seed, "nofilter": nofilter, "nohard": nohard}
        shared = dataclasses.asdict(usual)
        shared |= {name: value for name, value in given.items() if value is not None}
        lines = await gate.run(lambda: _serve(paraphraser, found, shared))
        text = f"[{','.join(lines)}]" if shape is list else "".join(lines)
        return fastapi.Response(text, media_type=_JSON if shape else _LINES)

    @app.post("/phrases", include_in_schema=False)
    async def cut(request: fastapi.Request) -> list[dict[str, Any]]:
        text = await _body(request)
        return await gate.run(lambda: phrases.phrases(text, paraphraser.tools.parser))

    @app.get("/templates")
    def templates() -> dict[str, float]:
        """Returns the commonest templates, each with its share of the training data."""
        return paraphraser.templates()

    @app.get("/docs", include_in_schema=False)
    def docs() -> fastapi.Response:
        """Serves a local API page, since FastAPI's own would load its scripts from other sites."""
        return responses.FileResponse(_STATIC / "docs.html")

    app.mount("/", staticfiles.StaticFiles(directory=_STATIC, html=True))
    return app
