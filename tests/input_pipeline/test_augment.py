import numpy as np

from input_pipeline import augment
from paracore.text import placeholders
from paracore.text.style import Sentence


def test_placeholders_go_on_both_sides_and_add_no_token():
    source = Sentence.of("Farmers sold fresh apples in Leeds")
    target = Sentence.of("In Leeds, fresh apples were sold by growers")
    tags, seen = ["NNS", "VBD", "JJ", "NNS", "IN", "NNP"], set()
    for seed in range(50):
        a, b = augment.with_placeholders(source, target, tags, np.random.default_rng(seed))
        assert (len(a.words), len(b.words)) == (len(source.words), len(target.words))
        assert a.words[0] == "Farmers" and placeholders.Masked(a, {}).is_intact(b.text)
        seen.update(placeholders.PATTERN.findall(a.text))
    assert {placeholders.PLAIN[0], placeholders.OPENING[0], placeholders.CLOSING[0]} <= seen
