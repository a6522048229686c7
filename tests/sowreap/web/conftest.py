"""A server on loopback, with the real parser and a stand-in for the paraphraser."""

import socket
import threading

import pytest
import uvicorn

from paracore.errors import InputError
from paracore.pipeline import requests
from paracore.types import Options, Paraphrase, Result, result_of
from sowreap.web import app


class Server:
    """It moves a text's last four words to the front. It waits while `free` is clear."""

    def __init__(self):
        self.asked, self.free, self.url = [], threading.Event(), ""
        self.free.set()

    def templates(self):
        return {"(ROOT(S(PP)(,)(NP)(VP)(.)))": 0.5}

    def run(self, asked, options):
        self.asked += [(request, options) for request in asked]
        self.free.wait(60)
        return list(map(self._result, asked))

    def _result(self, request):
        try:
            requests.checked(request)
        except InputError as error:
            return result_of(request, error)
        words = request.text.rstrip(".").split()
        texts = [" ".join([*words[-4:], *words[:-4], "indeed."]), f"So {request.text}"]
        found = [
            Paraphrase(text=t, score=0, similarity=1, quality=1, order=[], rules=["X Y"])
            for t in texts
        ]
        return Result(id=request.id, source=request.text, paraphrases=found)


@pytest.fixture(scope="module")
def server(tools):
    own = Server()
    own.tools = tools
    runner = uvicorn.Server(uvicorn.Config(app.create_app(own, Options(), 1), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        own.url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread = threading.Thread(target=runner.run, args=([listener],))
        thread.start()
        yield own
        runner.should_exit = True
        thread.join()
