import itertools

import numpy as np
import pytest

from paracore.errors import InputError
from paracore.evaluation import parsing
from paracore.syntax import dependencies, orders, trees
from paracore.text import lexical

TREE = "(ROOT (S (NP (PRP We)) (VP (VBD left) (S (VP (VBG smiling) (-LRB- -LRB-)))) (. .)))"


def test_tree_round_trips():
    tree, words = trees.read_tree(TREE)
    assert words == ["We", "left", "smiling", "(", "."]
    assert tree.bracketed(words) == TREE
    assert trees.build_tree(tree.tags(), tree.chains()) == tree


def test_chains_collapse_to_their_lowest_node():
    labels = [node.label for node in trees.read_tree(TREE)[0].collapsed().nodes()]
    assert labels == ["S", "PRP", "VP", "VBD", "VP", "VBG", "-LRB-", "."]


@pytest.mark.parametrize(
    "text, message",
    [
        ("(S (NP (DT a)", "never closed"),
        ("(S (DT a)))", "character 11"),
        ("(A " * 300, "deep"),
        ("", "found 0"),
    ],
)
def test_bad_trees_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        trees.read_tree(text)


def test_bracket_f1_ignores_punctuation():
    gold = trees.read_tree("(ROOT (S (NP (DT a) (NN b)) (VP (VB c)) (. .)))")[0]
    found = trees.read_tree("(ROOT (S (DT a) (NN b) (VP (VB c) (. .))))")[0]
    assert parsing.bracket_f1([gold], [found]) == pytest.approx(80)


def test_eisner_finds_what_enumeration_finds():
    every = [h for h in itertools.product(range(6), repeat=5) if dependencies.is_tree(h)]
    projective = [h for h in every if dependencies.projective(h) == list(h)]
    assert (len(every), len(projective)) == (625, 143)
    for seed in range(20):
        scores = np.random.default_rng(seed).normal(size=(5, 6))
        best = np.argmax([scores[range(5), heads].sum() for heads in projective])
        assert tuple(dependencies.best_tree(scores)) == projective[best]
    assert all(orders.pseudo_gold(heads, np.eye(5)) == orders.identity(5) for heads in every)


WORDS = ["the", "old", "guests", "left", "because", "it", "rained", "."]
HEADS = [3, 3, 4, 0, 7, 7, 4, 4]


def same_words(source, target):
    return np.array([[float(a == b) for b in target.split()] for a in source])


def test_an_order_is_ranks_by_source_position_not_its_inverse():
    similarity = same_words(WORDS, "because it rained , the old guests left .")
    order = orders.pseudo_gold(HEADS, similarity)
    assert order == orders.phrasal(WORDS, HEADS, similarity) == (4, 5, 6, 7, 1, 2, 3, 8)
    assert orders.rearranged(WORDS, order)[:4] == ["because", "it", "rained", "the"]


def test_repeated_words_keep_their_places():
    words = ["the", "cat", "saw", "the", "cat"]
    assert orders.pseudo_gold([2, 3, 0, 5, 3], same_words(words, " ".join(words))) == (
        1,
        2,
        3,
        4,
        5,
    )


def test_in_a_phrasal_order_unmatched_words_move_with_their_phrase():
    order = orders.phrasal(WORDS, HEADS, same_words(WORDS, "since there rained guests left"))
    assert order == (4, 5, 6, 7, 1, 2, 3, 8)


@pytest.mark.parametrize(
    "order, message",
    [
        ([1, 2], r"2 ranks for 3 tokens: a \| b"),
        ([0, 1, 2], "3 is missing"),
        ([1, 1, 3], "2 is missing"),
    ],
)
def test_an_order_must_be_a_permutation_from_one(order, message):
    with pytest.raises(InputError, match=message):
        orders.checked(order, ["a", "b", "c"])


def test_tau():
    assert lexical.kendall_tau([1, 2, 3, 4], [2, 1, 3, 4]) == pytest.approx(4 / 6)
    assert lexical.shared_word_tau(list("xabcx"), list("cbaxy")) == -1
