import concurrent.futures
import json
import urllib.error
import urllib.request

import pytest

from paracore.types import Options
from sowreap.web import app

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(server, path, body=None, **headers):
    data = body.encode() if isinstance(body, str) else body
    try:
        response = _DIRECT.open(urllib.request.Request(server.url + path, data, headers))
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode(), response.headers


def test_lines_get_a_record_each_with_their_own_options_and_errors(server):
    body = '{"text": "A b.", "label": 1}\n{"text": ""}\n{oops\n{"text": "C d.", "num": 2}\n'
    status, text, _ = call(server, "paraphrase?seed=3", body)
    records = [json.loads(line) for line in text.splitlines()]
    assert status == 200 and [r["id"] for r in records] == [1, 2, 3, 4]
    assert [bool(r["error"]) for r in records] == [False, True, True, False]
    assert records[0]["label"] == 1 and server.asked[-1][1] == Options(num=2, seed=3)


@pytest.mark.parametrize("body", [{"text": "A b."}, [{"text": "A b."}], []])
def test_json_is_answered_in_its_own_form(server, body):
    assert type(json.loads(call(server, "paraphrase", json.dumps(body))[1])) is type(body)


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        ("hello", {}, 400, "not JSON"),
        (b"\xff\xfe", {}, 400, "not UTF-8"),
        ("x" * (app.MAX_BYTES + 1), {}, 413, "limit"),
        ('{"text": "a"}\n' * 65, {}, 413, "65 records"),
        ("{}", {"Origin": "http://example.org"}, 403, "other sites"),
        ("{}", {"Host": "example.org"}, 403, "localhost only"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_request_is_explained(server, body, headers, status, cause):
    answer = call(server, "paraphrase", body, **headers)
    assert answer[0] == status and cause in json.loads(answer[1])["detail"]


def test_a_full_queue_answers_503_and_recovers(server):
    server.free.clear()
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(call, server, "paraphrase", '{"text": "A b."}') for _ in range(3)]
        status, _, headers = next(concurrent.futures.as_completed(calls)).result()
        server.free.set()
    assert status == 503 and headers["Retry-After"]
    assert sorted(own.result()[0] for own in calls) == [200, 200, 503]
    assert call(server, "paraphrase", '{"text": "A b."}')[0] == 200


def test_openapi_describes_both_records(server):
    route = json.loads(call(server, "openapi.json")[1])["paths"]["/paraphrase"]["post"]
    asked, answered = (
        part["content"]["application/x-ndjson"]["schema"]["properties"]
        for part in (route["requestBody"], route["responses"]["200"])
    )
    assert "template" in asked and "rules" in answered["paraphrases"]["items"]["properties"]
