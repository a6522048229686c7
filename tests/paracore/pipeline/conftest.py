import functools
import types

import pytest

from paracore.pipeline.propose import job_fields
from paracore.pipeline.run import Pipeline
from paracore.search.decoder import Hypothesis
from paracore.search.text_model import Job
from paracore.text import placeholders


class Scripted(Pipeline):
    """Has the real parser and encoder, a model that follows a script, and a function as judge."""

    family = "scripted"

    def __init__(self, parser, encoder, script, quality=lambda output: 0.8):
        def generate(jobs, search):
            outputs = (script.get(job.sentence.text, ()) for job in jobs)
            return [[Hypothesis((), 0.0, text) for text in own] for own in outputs]

        self.model = types.SimpleNamespace(
            codec=types.SimpleNamespace(mask=lambda own: placeholders.mask(own, str.isascii)),
            generate=generate,
            subword_log_probs=lambda asked: [[-1.0, -2.0]] * len(asked),
        )
        judge = types.SimpleNamespace(qualities=lambda pairs: [quality(b) for _, b in pairs])
        self.tools = types.SimpleNamespace(parser=parser, encoder=encoder, judge=judge)

    def check(self, request, controls):
        """It serves every control."""

    def propose(self, pools):
        return [[[Job(pool.segment.masked.sentence, **job_fields(pool, 0))]] for pool in pools]


@pytest.fixture
def scripted(parser, encoder, few_shapes):
    return functools.partial(Scripted, parser, encoder)
