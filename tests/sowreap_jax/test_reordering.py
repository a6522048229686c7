import itertools
import random

import numpy as np

from paracore.syntax import orders
from paracore.syntax.parser import Parse
from paracore.syntax.phrases import Abstraction
from paracore.syntax.trees import read_tree
from paracore.text.tokens import Token
from paracore.text.vocabulary import X, Y
from sowreap_jax import reordering
from sowreap_jax.reordering import Flip
from sowreap_jax.sow import Phrase, Rewrite


def parse_of(text, heads):
    tree, words = read_tree(text)
    return Parse(tuple(Token(word, 0, 0) for word in words), tree, tuple(heads))


RAIN = "(SBAR (IN because) (S (NP (PRP it)) (VP (VBD rained))))"
WE_LEFT = parse_of(f"(ROOT (S (NP (PRP We)) (VP (VBD left) {RAIN}) (. .)))", [2, 0, 5, 5, 2, 2])


def unrelated(words):
    return np.zeros((len(words), 2))


class Scripted:
    def __init__(self, script):
        self.script, self.calls = script, []

    def flip_log_probs(self, phrases):
        return [-1.0] * len(phrases)

    def flip(self, phrases):
        self.calls.append(phrases)
        return [
            [Rewrite(self.script[p.items], -1.0)] if p.items in self.script else [] for p in phrases
        ]


def proposed(parse, script):
    [flips] = reordering.find_flips(Scripted(script), [parse], unrelated)
    found = reordering.search(parse.tree, flips, 10)
    return {" ".join(orders.rearranged(parse.words, r.order)): r for r in found}


def test_a_clause_is_fronted_over_a_pronoun_though_other_phrases_have_no_rewrite():
    found = proposed(WE_LEFT, {("we", X, Y, "."): (Y, ",", "we", X, ".")})
    assert list(found) == ["because it rained We left ."]
    [flip] = found["because it rained We left ."].flips
    assert flip.trace == "we X:VBD Y:SBAR . -> Y:SBAR , we X:VBD ."


def test_lost_words_keep_a_place_and_the_stop_stays_last():
    assert list(proposed(WE_LEFT, {("we", X, Y, "."): (Y, X)})) == ["because it rained We left ."]


def test_a_literal_x_or_y_is_a_word():
    parse = parse_of(
        "(ROOT (S (NP (NN tea) (NN cup)) (NN X) (NP (NN Y) (NN axis))))", [2, 3, 0, 5, 3]
    )
    assert list(proposed(parse, {(X, "x", Y): (Y, "x", X)})) == ["Y axis X tea cup"]


def test_repeated_words_align_one_to_one_and_look_alikes_follow():
    phrase = Phrase(("the", X, "bought", "the", Y), ("",) * 5)
    rewrite = Rewrite(("the", Y, "purchased", "the", X), 0)
    links = reordering.align(phrase, rewrite, lambda words: np.ones((len(words), 1)))
    assert links == {0: 3, 1: 4, 2: 2, 3: 0, 4: 1}


def test_all_sentences_phrases_are_decoded_in_one_call_and_once_each():
    sow = Scripted({})
    assert reordering.find_flips(sow, [WE_LEFT, WE_LEFT], unrelated) == [[], []]
    [phrases] = sow.calls
    assert len(phrases) == len(set(phrases)) > 1


def test_the_beam_finds_what_enumeration_finds():
    tree, _ = read_tree("(S " + "(NP (NN a) (IN b) (NN c)) " * 7 + ")")
    rng = random.Random(0)
    flips = []
    for start in range(0, 21, 3):
        x, middle, y = ((start + i, start + i + 1) for i in range(3))
        flips.append(Flip(Abstraction((start, start + 3), x, y), (y, middle, x), -rng.random(), ""))
    every = [c for n in (1, 2, 3) for c in itertools.combinations(flips, n)]
    every.sort(key=lambda chosen: -reordering.Reordering((), chosen).score)
    found = reordering.search(tree, flips, 6)
    assert [set(r.flips) for r in found] == [set(chosen) for chosen in every[:6]]
    assert all(sorted(r.order) == list(range(1, 22)) for r in found)
