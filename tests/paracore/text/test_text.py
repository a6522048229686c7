import random

import pytest

from paracore.text import placeholders
from paracore.text.facts import changed_fact, facts_kept
from paracore.text.patterns import is_kept
from paracore.text.restoring import restored
from paracore.text.sentences import sentence_spans, split_sentences
from paracore.text.style import Sentence, Style
from paracore.text.t5_vocabulary import T5Vocabulary
from paracore.text.tokens import tokenize, words_of
from paracore.text.vocabulary import Vocabulary, X, Y, train_vocabulary


@pytest.mark.parametrize(
    "text, expected",
    [
        ("He won't owe $4.25 (net) on 1,200 kg.", "He wo n't owe $ 4.25 ( net ) on 1,200 kg ."),
        ("Prof. Ito’s well-known U.K. lab", "Prof. Ito ’s well-known U.K. lab"),
        (
            "See https://example.org/a?b=1, or me@example.org.",
            "See https://example.org/a?b=1 , or me@example.org .",
        ),
        ("Set a[0] = {name} in <i>it</i>...", "Set a [ 0 ] = {name} in <i> it </i> ..."),
        ("It was -5 at 10:30 👍🏽", "It was -5 at 10:30 👍🏽"),
    ],
)
def test_tokens(text, expected):
    assert words_of(tokenize(text)) == expected.split()


def test_tokens_cover_every_character_at_its_offset():
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices([*"ab A1.,'’\"-<>/{}`@é😀\t", "n't", "www."], k=25))
        tokens = tokenize(text)
        assert all(text[t.start : t.end] == t.text != "" for t in tokens)
        assert "".join("".join(words_of(tokens)).split()) == "".join(text.split())


def test_sentences():
    text = 'Mr. Roy said "Go." Then he left! Did J. Doe see it? no idea.'
    found = [text[s[0].start : s[-1].end] for s in split_sentences(tokenize(text))]
    assert found == ['Mr. Roy said "Go."', "Then he left!", "Did J. Doe see it? no idea."]


@pytest.mark.parametrize(
    "text, natural",
    [
        ("she said `` i ca n't '' -lrb- twice -rrb- .", 'she said "i can\'t" (twice).'),
        ("the boys ' coach is gon na pay $ 5 , right ?", "the boys' coach is gonna pay $5, right?"),
        ("“It’s fine,” said Ana.", '"It\'s fine," said Ana.'),
        ("Plain text, as it's written.", "Plain text, as it's written."),
    ],
)
def test_style_round_trip(text, natural):
    assert Sentence.of(text).text == natural
    assert Style.of(text).apply(natural) == text


@pytest.mark.parametrize(
    "source, output, fact",
    [
        ("It costs 1,500 dollars.", "The price is $1500.", None),
        ("We saw three foxes.", "We saw 3 foxes.", None),
        ("We saw three foxes.", "We saw two foxes.", "numbers"),
        ("It fell to -4.", "It fell to 4.", "numbers"),
        ("We met Ola in Oslo.", "In Oslo, we met Ola.", None),
        ("We met Ola in Oslo.", "We met Ola in Bergen.", "names"),
    ],
)
def test_facts(source, output, fact):
    assert changed_fact(source, output) == fact


def test_a_training_pair_keeps_its_facts_only_with_as_many_negations():
    assert facts_kept("I don’t know.", "I do not know.")
    assert not facts_kept("I dont like it.", "I like it.")


def test_a_name_that_opens_the_sentence_counts_when_tagged():
    assert changed_fact("Ola left.", "He left.", names=["Ola"]) == "names"


def test_placeholders_survive_t5_subwords(make_t5):
    subwords = T5Vocabulary(make_t5()[0])
    text = "Tap <b>the bell</b> for Łucja's {n} (`a b`) \ue003 at www.example.org, then rest😀"
    masked = placeholders.mask(Sentence.of(text), lambda w: w in "()" or subwords.can_write(w))
    assert sorted(masked.originals.values()) == sorted(
        ["<b>", "</b>", "Łucja", "{n}", "`a b`", "\ue003", "www.example.org", "😀"]
    )
    plain = masked.sentence.text.replace("(", "").replace(")", "")  # The tiny vocabulary has none.
    decoded = restored(placeholders.respaced(subwords.decode(subwords.encode(plain))), plain)
    assert masked.is_intact(decoded)
    assert masked.restore(decoded) == text.replace("(", "").replace(")", "")


def test_lost_repeated_or_crossed_placeholders_are_noticed():
    masked = placeholders.mask(Sentence.of("<b>a</b>"), lambda word: True)
    opening, _, closing = masked.sentence.words
    for output in (opening, closing + opening, opening + closing + closing):
        assert not masked.is_intact(output)


def test_vocabulary_loses_no_word_and_keeps_placeholders_apart():
    vocabulary = Vocabulary(train_vocabulary([["the", "cat", "sat"]] * 3, 300))
    words = ["The", "Žluť", "X", "<X>", "😀"]
    ids = [subword for word in words for subword in vocabulary.subwords(word)]
    assert vocabulary.words([Y, *ids, X]) == [Y, "the", "žluť", "x", "<x>", "😀", X]


@pytest.mark.parametrize(
    ("source", "output", "kept"),
    [
        ("Tech help was out, so I rang tech help.", "As tech help was out, I rang again.", False),
        (
            "Tech help was out, so I rang tech help.",
            "I rang tech help, as tech help was out.",
            True,
        ),
        ("open tech help chat", "open tech help's chat", False),
        ("open tech help's chat", "start tech help's chat", True),
    ],
)
def test_a_protected_span_comes_back_each_time_with_nothing_attached(source, output, kept):
    assert is_kept("tech help", source, output) == kept


def test_sentences_inside_a_quotation_are_not_offered_for_rewording():
    text = '1. She said, "Go. Now. Run." We ran.\n\nhttps://example.org'
    assert [text[slice(*span)] for span in sentence_spans(text)] == ['She said, "Go.', "We ran."]
    assert sentence_spans(" ") == []


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("She said, ‘Go home. It is late,’ and left. We ran.", ["We ran."]),
        ('She said, "Go home. It is late" and left.', ['She said, "Go home.']),
        ('"Go home. It is late," she said.', ['It is late," she said.']),
        ("She said, ‘Go home.’ We ran.", ["She said, ‘Go home.’", "We ran."]),
    ],
)
def test_a_sentence_is_offered_only_if_its_part_of_a_quotation_shows(text, offered):
    assert [text[slice(*span)] for span in sentence_spans(text)] == offered


@pytest.mark.parametrize(
    ("text", "is_lowercase"),
    [
        ("`make` builds the docs.", False),
        ("%1$s has invited you.", False),
        ("12 people came.", False),
        ("12 people came", True),
        ("12 people came .", True),
        ("run `make` first.", True),
    ],
)
def test_a_sentence_that_opens_with_code_or_a_number_is_not_in_lower_case(text, is_lowercase):
    assert Style.of(text).lowercase == is_lowercase
