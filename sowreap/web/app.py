"""The HTTP routes of the server."""

import collections
import dataclasses
import functools
import json
from typing import Annotated, Any

import fastapi
import pydantic
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from paracore.errors import InputError
from paracore.types import MAX_NUM, Options, Request, Result
from sowreap.paraphraser import Paraphraser
from sowreap.web import passage, phrases, records
from sowreap.web.assets import asset
from sowreap.web.gate import Gate
from sowreap.web.guard import LOOPBACK, Guard
from sowreap.web.worker import Step

__all__ = ["LOOPBACK", "create_app"]

MAX_BYTES = 100_000
_LINES, _JSON = "application/x-ndjson", "application/json"
_TOO_LARGE = (
    f"Over {MAX_BYTES} bytes, {records.MAX_RECORDS} records or {records.MAX_SENTENCES} sentences."
)


async def _body(request: fastapi.Request) -> str:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BYTES:
            raise fastapi.HTTPException(413, f"the body is over the limit of {MAX_BYTES} bytes")
    try:
        return body.decode("utf-8-sig")
    except UnicodeError as error:
        raise InputError("the body is not UTF-8") from error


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


def create_app(
    paraphraser: Paraphraser, usual: Options, waiting: int, is_local: bool = True
) -> fastapi.FastAPI:
    """Returns the web application, which holds at most `waiting` requests beside the first."""
    app, gate = fastapi.FastAPI(title="sowreap", docs_url=None, redoc_url=None), Gate(waiting)
    app.state.gate = gate
    app.add_middleware(Guard, is_local=is_local)

    @app.exception_handler(ClientDisconnect)
    def forget(_: fastapi.Request, error: ClientDisconnect) -> fastapi.Response:
        """Nobody reads this answer. Without it, the server would log a traceback."""
        return fastapi.Response(status_code=499)

    @app.exception_handler(InputError)
    def explain(_: fastapi.Request, error: InputError) -> fastapi.Response:
        return fastapi.Response(json.dumps({"detail": str(error)}), 400, media_type=_JSON)

    @app.post(
        "/paraphrase",
        openapi_extra={"requestBody": {"required": True, **_content(Request)}},
        responses={
            200: {"description": "One record for each request, in order.", **_content(Result)},
            400: {"description": "The body is not JSON, or an option is out of range."},
            413: {"description": _TOO_LARGE},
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
        found, shape = records.read(await _body(request))
        given = {"num": num, "seed": seed, "nofilter": nofilter, "nohard": nohard}
        changes: dict[str, Any] = {name: x for name, x in given.items() if x is not None}
        shared = dataclasses.replace(usual, **changes)
        groups = await run_in_threadpool(records.grouped, found, shared)
        serve = functools.partial(records.serve, paraphraser)
        steps = [Step(serve, group, group.options, group.sentences) for group in groups]
        answers = collections.ChainMap(*await gate.run(request, steps))
        lines = [answers[place] for place in range(len(found))]
        text = f"[{','.join(lines)}]" if shape is list else "".join(lines)
        return fastapi.Response(text, media_type=_JSON if shape else _LINES)

    @app.get("/templates")
    def templates() -> dict[str, float]:
        """Returns the commonest templates, each with its share of the training data."""
        return paraphraser.templates()

    @app.post("/sentences", include_in_schema=False)
    async def sentences(request: fastapi.Request) -> dict[str, Any]:
        parts = await run_in_threadpool(passage.cut, await _body(request))
        records.check_sentences(len(parts["sentences"]))
        return parts

    @app.post("/outline", include_in_schema=False)
    async def outline(request: fastapi.Request) -> dict[str, Any]:
        """Returns a sentence's phrases, and the templates that suit it with an example of each."""

        def describe(text: str) -> dict[str, Any]:
            found = phrases.phrases(text, paraphraser.tools.parser)
            return {"phrases": found, "shapes": paraphraser.templates(text)}

        step = Step(lambda texts: list(map(describe, texts)), await _body(request))
        [answer] = await gate.run(request, [step])
        return answer

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def page() -> fastapi.Response:
        return asset("index.html")

    @app.get("/docs", include_in_schema=False)
    def docs() -> fastapi.Response:
        """Serves a local API page, since FastAPI's own would load its scripts from other sites."""
        return asset("docs.html")

    @app.get("/static/{name}", include_in_schema=False)
    def static(name: str) -> fastapi.Response:
        return asset(name)

    return app
