import numpy as np
import pytest

from cpgn_jax import near_pairs
from cpgn_jax.job import labels_of
from paracore.text.style import Sentence
from paracore.text.tokens import tokenize


@pytest.fixture
def side(parser):
    def read(text):
        [parse] = parser.parse([tokenize(text)])
        return near_pairs.tokens_of(Sentence.of(text), labels_of(parse.tree)), parse.tree

    return read


def text(tokens):
    return tokens and near_pairs.sentence_of(tokens, Sentence.of("Cased"))[0].text


@pytest.mark.parametrize(
    ("target", "source"),
    [
        ("After lunch, we took a walk.", "We took a walk after lunch."),
        ("Ines took a walk after lunch.", "After lunch, Ines took a walk."),
        ("We walked.", None),
        ("Thanks", None),
    ],
)
def test_a_phrase_moves_to_the_other_end(side, target, source):
    assert text(near_pairs.rearranged(*side(target))) == source


def test_rewordings_are_undone_but_moves_and_additions_are_not(side):
    source, _ = side("Yesterday we bought a car for the big family.")
    target, _ = side("We purchased a red car for the large family yesterday.")
    rng = np.random.default_rng(0)
    assert {text(near_pairs.reworded(source, target, rng)) for _ in range(30)} == {
        "We bought a red car for the large family yesterday.",
        "We purchased a red car for the big family yesterday.",
        "We bought a red car for the big family yesterday.",
    }
