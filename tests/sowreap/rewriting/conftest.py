"""Stand-ins for the models, so that no test here loads one."""

import re

import pytest

from paracore.types import Paraphrase, Result


class Serve:
    """Answers each request with `reword(text)`, or with nothing if that is None."""

    def __init__(self, reword):
        self.reword, self.requests = reword, []

    @property
    def texts(self):
        return [request.text for request in self.requests]

    def __call__(self, requests):
        self.requests += requests
        return [self._result(request) for request in requests]

    def _result(self, request):
        text = self.reword(request.text)
        scores = {"score": -0.5, "similarity": 0.9, "quality": 0.875, "order": [], "rules": []}
        found = [] if text is None else [Paraphrase(text=text, **scores)]
        return Result(id=request.id, source=request.text, paraphrases=found)


def _moved(text):
    """Lengthens a sentence and puts its first word last, with any pair of tags around that."""
    body, stop = re.fullmatch(r"(.*?)([.?!:]*)", text).groups()
    first, *rest = re.findall(r"(?:<(?:\w+)>.*</\w+>|`[^`]+`|\S)+", body)
    return " ".join(["Zork", "quite", "frankly", *rest, first]) + stop


@pytest.fixture
def serving():
    return Serve


@pytest.fixture
def moving():
    return Serve(_moved)


@pytest.fixture
def swapping():
    return Serve(lambda text: text.replace("big", "very large") if "big" in text else None)
