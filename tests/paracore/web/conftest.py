"""A server on loopback, with the real parser and a stand-in for the paraphraser."""

import socket
import threading

import pytest
import uvicorn

from paracore import controls, requests
from paracore.errors import InputError
from paracore.requests import Paraphrase, Result
from paracore.web import app


class Server:
    """It moves a text's last four words to the front. It waits while `free` is clear."""

    def __init__(self):
        self.asked, self.free, self.url = [], threading.Event(), ""
        self.free.set()

    def paraphrase(self, asked, **options):
        self.asked += [(request, options) for request in asked]
        self.free.wait(60)
        return list(map(self._result, asked))

    def _result(self, request):
        try:
            controls.checked(request)
        except InputError as error:
            return requests.failure(request, error)
        words = request.text.rstrip(".").split()
        texts = [" ".join([*words[-4:], *words[:-4], "indeed."]), f"So {request.text}"]
        found = [
            Paraphrase(text=t, score=0, similarity=1, quality=1, order=[], rules=["X Y"])
            for t in texts
        ]
        return Result(id=request.id, source=request.text, paraphrases=found)


@pytest.fixture(scope="module")
def server(parser):
    own = Server()
    backend = app.Backend(own.paraphrase, {"(ROOT(S(PP)(,)(NP)(VP)(.)))": 0.5}, parser)
    runner = uvicorn.Server(uvicorn.Config(app.create_app(backend, 1), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        own.url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread = threading.Thread(target=runner.run, args=([listener],))
        thread.start()
        yield own
        runner.should_exit = True
        thread.join()
