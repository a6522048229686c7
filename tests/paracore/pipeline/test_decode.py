import dataclasses
import math

import pytest

from paracore.pipeline.decode import with_bans
from paracore.pipeline.pool import Pool
from paracore.search.beam import Search
from paracore.text.style import Sentence
from paracore.types import Options
from sowreap_jax.reap import ReapJob

SENTENCE = Sentence.of("The violinist purchased a violin on Sunday.")
WORDS = frozenset(["violinist", "purchased", "violin"])


@pytest.fixture(scope="module")
def job():
    return ReapJob(SENTENCE, None).copying()


def banning(job, *ranks):
    pool = Pool(None, None, {}, {}, Options())
    return [(pool, dataclasses.replace(job, bannable=WORDS, ban_rank=rank)) for rank in ranks]


def test_the_word_least_likely_to_be_copied_is_banned_and_reworded(sow_reap, few_shapes, job):
    [(pool, asked)] = banning(job, 0)
    plain, banned = with_bans(sow_reap.model, [(pool, job), (pool, asked)])
    assert plain is job and banned.logit_bias == {"purchased": -math.inf}
    [[found]] = sow_reap.model.generate([banned], Search(beams=1))
    assert {"bought", "obtained", "acquired", "got"} & set(found.text.split())


def test_a_word_whose_first_subword_stands_in_another_is_never_banned(sow_reap, few_shapes, job):
    jobs = with_bans(sow_reap.model, banning(job, 0, 1, 2))
    assert [list(own.logit_bias) for own in jobs] == [["purchased"], [], []]
