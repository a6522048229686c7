import numpy as np
import pytest

from input_pipeline.annotate import reordering_score
from input_pipeline.augment import with_placeholders
from paracore.syntax import phrases
from paracore.syntax.trees import read_tree
from paracore.text import placeholders
from paracore.text.style import Sentence

GUESTS, RAIN = "(NP (JJ old) (NNS guests))", "(SBAR (IN because) (S (PRP it) (VBD rained)))"
SOURCE = read_tree(f"(ROOT (S {GUESTS} (VP (VBD left) {RAIN}) (. .)))")
TARGET = read_tree(f"(ROOT (S {RAIN} (, ,) {GUESTS} (VP (VBD left)) (. .)))")


def same_words(source, target):
    return np.array([[float(a == b) for b in target] for a in source])


def rules_of(source, target):
    idf = [np.ones(len(words)) for _, words in (source, target)]
    aligned = phrases.align_phrases((source[0], target[0]), same_words(source[1], target[1]), idf)
    return phrases.extract_rules(aligned, source[1], target[1])


def test_a_fronted_clause_gives_a_flip_that_reverses():
    rules = {
        (" ".join(r.source.text(SOURCE[1])), " ".join(r.target.text(TARGET[1]))): r
        for r in rules_of(SOURCE, TARGET)
    }
    rule = rules["X left Y .", "Y , X left ."]
    assert rule.flips() and rule.score == pytest.approx(1)
    back = rule.reversed()
    assert back.source.text(TARGET[1]) == ["X", ",", "Y", "left", "."]
    assert back.target.text(SOURCE[1]) == ["Y", "left", "X", "."]
    assert all(r.source.is_valid() and r.target.is_valid() for r in rules.values())


def test_a_sentence_and_itself_give_no_rule():
    assert rules_of(SOURCE, SOURCE) == []


def test_a_one_sided_match_counts_half_and_idf_weighs():
    inside = [np.ones((1, 2), bool), np.ones((1, 1), bool)]
    scores = phrases._phrase_scores(
        np.array([[1.0], [0.8]]), inside, [np.array([3, 1]), np.ones(1)]
    )
    recall = (3 * 1.0 + 1 * 0.4) / 4
    assert scores[0, 0] == pytest.approx(2 * recall / (recall + 1))


def test_the_papers_reordering_score():
    source, target = (
        ["the", "old", "guests", "left", "rained"],
        ["rained", ",", "old", "guests", "left"],
    )
    assert reordering_score(source, target, same_words(source, target)) == (6 / 16, 1)


def test_injected_placeholders_match_across_the_pair():
    source, target = (
        Sentence.of("Red foxes ate ripe plums."),
        Sentence.of("Ripe plums fed Red foxes."),
    )
    seen = set()
    for seed in range(40):
        a, b = with_placeholders(
            source, target, ["JJ", "NNS", "VBD", "JJ", "NNS", "."], np.random.default_rng(seed)
        )
        assert placeholders.Masked(a, {}).is_intact(b.text)
        assert (len(a.words), len(b.words)) == (6, 6)
        seen |= set(placeholders.PATTERN.findall(a.text))
    assert seen & set(placeholders.PLAIN) and seen & set(placeholders.CLOSING)
