import concurrent.futures
import json
import logging
import mimetypes
import socket
import urllib.error
import urllib.request

import pytest

from paracore.types import Options
from sowreap.web import app, records

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(server, path, body=None, **headers):
    data = body.encode() if isinstance(body, str) else body
    try:
        response = _DIRECT.open(urllib.request.Request(server.url + path, data, headers))
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode(), response.headers


def begin(server, body, missing=0):
    """Sends a request without its last `missing` bytes, and returns the open connection."""
    client = socket.create_connection(("127.0.0.1", server.port))
    head = f"POST /paraphrase HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    client.sendall((head + body[: len(body) - missing]).encode())
    return client


def test_lines_get_a_record_each_with_their_own_options_and_errors(server):
    body = '{"text": "A b.", "label": 1}\n{"text": ""}\n{oops\n{"text": "C d.", "num": 2}\n'
    status, text, _ = call(server, "paraphrase?seed=3", body)
    found = [json.loads(line) for line in text.splitlines()]
    assert status == 200 and [r["id"] for r in found] == [1, 2, 3, 4]
    assert [bool(r["error"]) for r in found] == [False, True, True, False]
    assert found[0]["label"] == 1 and server.asked[-1][1] == Options(num=2, seed=3)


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
        (json.dumps({"text": "Hi. " * 5000}), {}, 413, "5000 sentences"),
        (json.dumps([{"text": "Hi. " * 129}] * 2), {}, 413, "258 sentences"),
        ("{}", {"Origin": "http://example.org"}, 403, "other sites"),
        ("{}", {"Host": "example.org"}, 403, "localhost only"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_request_is_explained(server, body, headers, status, cause):
    answer = call(server, "paraphrase", body, **headers)
    assert answer[0] == status and cause in json.loads(answer[1])["detail"]


def test_a_full_queue_answers_503_and_recovers(server):
    server.held.add("A b.")
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(call, server, "paraphrase", '{"text": "A b."}') for _ in range(3)]
        status, _, headers = next(concurrent.futures.as_completed(calls)).result()
        server.held.clear()
    assert status == 503 and headers["Retry-After"]
    assert sorted(own.result()[0] for own in calls) == [200, 200, 503]
    assert call(server, "paraphrase", '{"text": "A b."}')[0] == 200


def queued(server, *records):
    """Returns the answers to requests that all wait while an earlier one is served."""
    server.held.add("First one.")
    server.gate.room = len(records) + 1
    with concurrent.futures.ThreadPoolExecutor(len(records) + 1) as pool:
        pool.submit(call, server, "paraphrase", '{"text": "First one."}')
        server.until(lambda: server.asked and server.gate.room == len(records))
        calls = []
        for record in records:
            calls.append(pool.submit(call, server, "paraphrase", json.dumps(record)))
            server.until(lambda: server.gate.room == len(records) - len(calls))
        server.held.clear()
    return [own.result()[:2] for own in calls]


def test_waiting_requests_are_served_together_and_answered_as_if_alone(server):
    asked = [{"text": "A b.", "label": 1}, {"text": "C d.", "seed": 1}]
    asked += [[{"text": "E f.", "length": "soon"}, {"text": 7}, {"text": "G h.", "label": 2}]]
    together = queued(server, *asked)
    assert [[text for text in batch if text != 7] for batch in server.batches[1:]] == [
        ["A b.", "E f.", "G h."],
        ["C d."],
    ]
    assert together == [call(server, "paraphrase", json.dumps(own))[:2] for own in asked]


def test_a_request_that_crashes_the_models_spares_its_neighbours(server):
    server.fatal.add("C d.")
    answers = queued(server, *({"text": text} for text in ("A b.", "C d.", "E f.")))
    assert [status for status, _ in answers] == [200, 500, 200]
    assert server.batches[1] == ["A b.", "C d.", "E f."] and "Well E f." in answers[2][1]


def test_openapi_describes_both_records(server):
    route = json.loads(call(server, "openapi.json")[1])["paths"]["/paraphrase"]["post"]
    asked, answered = (
        part["content"]["application/x-ndjson"]["schema"]["properties"]
        for part in (route["requestBody"], route["responses"]["200"])
    )
    assert "template" in asked and "rules" in answered["paraphrases"]["items"]["properties"]


@pytest.mark.parametrize("bad", [{"num": 0}, {"num": "two"}, {"num": [1]}, {"seed": {"a": 1}}])
def test_a_bad_option_fails_only_its_own_record(server, bad):
    body = json.dumps([{"text": "A b.", **bad}, {"text": "C d.", "num": None}])
    first, second = json.loads(call(server, "paraphrase", body)[1])
    assert f"{min(bad)} must be" in first["error"] and second["paraphrases"]


def test_records_in_many_groups_come_back_in_order(server):
    asked = [{"text": f"It is {n}.", "seed": n % 2} for n in range(40)] + [{"text": 7}]
    found = json.loads(call(server, "paraphrase", json.dumps(asked))[1])
    assert [record["source"] for record in found] == [str(own["text"]) for own in asked]


def test_a_waiting_request_whose_client_has_left_frees_its_place_and_never_starts(server, caplog):
    server.held.add("First one.")
    with begin(server, '{"text": "First one."}'):
        server.until(lambda: server.asked)
        with begin(server, '{"text": "Second one."}'):
            server.until(lambda: server.gate.room == 0)
        server.until(lambda: server.gate.room == 1)
        server.held.clear()
        assert call(server, "paraphrase", '{"text": "Third one."}')[0] == 200
    assert server.texts() == ["First one.", "Third one."]
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_the_work_for_a_client_that_has_left_stops_after_a_group(server):
    server.held.add("A b.")
    with begin(server, '{"text": "A b."}\n' * 64):
        server.until(lambda: server.asked)
    server.until(lambda: server.gate.room == 2)
    server.held.clear()
    call(server, "paraphrase", '{"text": "C d."}')
    assert server.texts() == ["A b."] * records.GROUP_SENTENCES + ["C d."]


def test_a_client_that_leaves_in_the_middle_of_its_body_is_no_error(server, caplog):
    with begin(server, '{"text": "A b."}', missing=5):
        call(server, "templates")
    call(server, "paraphrase", '{"text": "C d."}')
    assert server.texts() == ["C d."]
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_scripts_keep_their_media_type_whatever_the_host_says(server, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    _, _, headers = call(server, "static/page.js")
    assert headers.get_content_type() == "text/javascript"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert call(server, "static/absent.js")[0] == 404


def test_a_passage_is_cut_with_nothing_lost(server):
    text = " 🙂 We left 𝒳 early.  It rained.\n\n- Bring a coat.\n"
    cut = json.loads(call(server, "sentences", text)[1])
    assert [own["original"] for own in cut["sentences"]][1:] == ["It rained.", "Bring a coat."]
    parts = [own["before"] + own["original"] for own in cut["sentences"]]
    assert "".join(parts) + cut["ending"] == text
    assert call(server, "sentences", "Hi. " * 257)[0] == 413


def test_templates_are_listed_with_their_shares(server):
    assert list(json.loads(call(server, "templates")[1]).values()) == [0.5]
