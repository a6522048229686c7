"""Stand-ins for the models: a table of paraphrases, and vectors that count a few words."""

import numpy as np
import pytest

from paracore.types import Paraphrase, Result
from sowreap.augmenting import job
from sowreap.augmenting.formats import Input

AXES = ("tea", "bus")


class Models:
    def __init__(self):
        self.paraphrases, self.asked = {}, []

    def serve(self, requests):
        self.asked += requests
        return list(map(self._result, requests))

    def _result(self, request):
        found = self.paraphrases.get(request.text, [])
        if isinstance(found, str):
            return Result(id=None, source=request.text, error=found)
        rest = {"score": 0, "similarity": 1, "quality": 0.75, "order": [], "rules": []}
        paraphrases = [Paraphrase(text=text, **rest) for text in found]
        return Result(id=None, source=request.text, paraphrases=paraphrases)

    def embed(self, texts):
        counts = np.array([[1, *(text.count(word) for word in AXES)] for text in texts])
        return counts / np.linalg.norm(counts, axis=1, keepdims=True)


@pytest.fixture
def models():
    return Models()


@pytest.fixture
def run(models, tmp_path):
    """Runs a job on two paths under the test's folder."""

    def run(name, output, num=4, **reading):
        source = Input(str(tmp_path / name), **reading)
        job.run(source, str(tmp_path / output), models.serve, models.embed, num, {}, dict)

    return run


@pytest.fixture
def augment(models, run, tmp_path):
    """Augments a file with the given text, and returns the output's text."""

    def augment(name, text, paraphrases, saved_as="utf-8", **options):
        models.paraphrases = paraphrases
        (tmp_path / name).write_bytes(text.encode(saved_as))
        run(name, f"more_{name}", **options)
        written = (tmp_path / f"more_{name}").read_bytes()
        assert written == written.decode(saved_as).encode(saved_as)
        return written.decode(saved_as)

    return augment
