"""Servers on loopback, with stand-ins for the parser and the paraphraser."""

import contextlib
import socket
import threading
import time
import types

import pytest
import uvicorn

from paracore.errors import InputError
from paracore.pipeline import requests
from paracore.syntax.parser import Parse
from paracore.syntax.trees import build_tree
from paracore.text.patterns import words_in
from paracore.types import Options, Paraphrase, Result, result_of
from sowreap.web import app

SHAPE = "(ROOT(S(PP)(,)(NP)(VP)(.)))"
OPENINGS = {"light": "So", "medium": "Well", "strong": "Frankly"}


class Parser:
    """It makes a phrase of every two tokens, and leaves the last token on its own."""

    def parse(self, sentences):
        return [self._parse(tuple(tokens)) for tokens in sentences]

    def _parse(self, tokens):
        last = len(tokens) - 1
        chains = {(start, min(start + 2, last)): ("NP",) for start in range(0, last, 2)}
        return Parse(tokens, build_tree(["NN"] * len(tokens), chains), (0,) * len(tokens))


class Server:
    """It adds a word to a text, or replaces a banned one. It waits at any text that is `held`."""

    def __init__(self):
        self.tools = types.SimpleNamespace(parser=Parser())
        self.asked, self.held, self.broken = [], set(), False
        self.batches, self.fatal = [], set()
        self.url, self.port, self.gate = "", 0, None

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.02)

    def texts(self):
        return [request.text for request, _ in self.asked]

    def templates(self, text=None):
        self._check()
        return {SHAPE: "After lunch, we walked home."} if text else {SHAPE: 0.5}

    def run(self, asked, options):
        self._check()
        self.asked += [(request, options) for request in asked]
        self.until(lambda: not any(str(request.text) in self.held for request in asked))
        self.batches.append([request.text for request in asked])
        if any(str(request.text) in self.fatal for request in asked):
            raise RuntimeError("the models have failed")
        return list(map(self._result, asked))

    def _check(self):
        if self.broken:
            raise RuntimeError("the models have failed")

    def _result(self, request):
        try:
            requests.checked(request)
        except InputError as error:
            return result_of(request, error)
        notes = ["found 0 of 5; of the other candidates, 21 repeated words"]
        if request.length == "20":
            notes.insert(0, "no natural paraphrase of 20 words; try 7 to 11")
        if request.length == "20" or len(words_in(request.text)) == 1:
            return Result(id=request.id, source=request.text, notes=notes)
        found = [
            Paraphrase(
                text=text,
                score=0,
                similarity=1,
                quality=0.55 if "Perhaps" in text or "maybe" in text else 0.85,
                order=[],
                rules=["X because Y -> Y X"],
                constraints={"order": not rank} if request.order else {},
            )
            for rank, text in enumerate(self._texts(request))
        ]
        return Result(id=request.id, source=request.text, paraphrases=found, notes=notes)

    def _texts(self, request):
        text = request.text
        if request.exclude:
            return [text.replace(request.exclude[0], new) for new in ("kept warm", "remained")]
        opening = OPENINGS[request.strength or "medium"]
        return [f"{word} {text}" for word in (opening, "Indeed", "Perhaps")]


@contextlib.contextmanager
def _serving(is_local):
    own = Server()
    routes = app.create_app(own, Options(), 1, is_local)
    runner = uvicorn.Server(uvicorn.Config(routes, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        own.gate, own.port = routes.state.gate, listener.getsockname()[1]
        own.url = f"http://127.0.0.1:{own.port}/"
        thread = threading.Thread(target=runner.run, args=([listener],))
        thread.start()
        try:
            yield own
        finally:
            own.held.clear()
            runner.should_exit = True
            thread.join()


@pytest.fixture
def server():
    with _serving(is_local=True) as own:
        yield own


@pytest.fixture
def open_server():
    """This one answers under any host name, as it does with a `--host` other than loopback."""
    with _serving(is_local=False) as own:
        yield own
