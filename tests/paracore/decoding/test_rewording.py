import math

import pytest

from paracore.decoding.rewording import Rewording, with_bans
from paracore.decoding.search import Search
from paracore.text.style import Sentence
from sowreap_jax.reap import Job

SENTENCE = Sentence.of("The violinist purchased a violin on Sunday.")
WORDS = frozenset(["violinist", "purchased", "violin"])


@pytest.fixture(scope="module")
def job():
    return Job(SENTENCE, None).copying()


def test_the_word_least_likely_to_be_copied_is_banned_and_reworded(sowreap, few_shapes, job):
    plain, banning = with_bans(sowreap.writer, [(job, Rewording()), (job, Rewording(WORDS, [0]))])
    assert plain is job and banning.logit_bias == {"purchased": -math.inf}
    [[draft]] = sowreap.writer.write([banning], Search(beams=1))
    assert "bought" in draft.text


def test_a_word_whose_first_subword_stands_in_another_is_never_banned(sowreap, few_shapes, job):
    [banning] = with_bans(sowreap.writer, [(job, Rewording(WORDS, range(9)))])
    assert list(banning.logit_bias) == ["purchased"]
