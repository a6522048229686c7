"""Hard constraints in the search itself, with no later check, against an independent matcher."""

import random

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from paracore.errors import InputError
from paracore.pipeline import controls
from paracore.pipeline.requests import checked, parse_controls
from paracore.runtime import devices
from paracore.search.beam import Search
from paracore.search.decoder import Decoder
from paracore.search.hard_constraints import HardConstraints
from paracore.search.lexer import Lexer, Reading, word_hash
from paracore.text.codecs import T5Codec
from paracore.text.patterns import words_in
from paracore.text.style import Sentence
from paracore.types import Request

# Each word has several spellings and segmentations, and subwords mix letters with marks.
SUBWORDS = [
    *("", "", " cat", " Cat", " c", " C", "at", "AT", "a", "t", " ca", " cats", "s", " dog", " do"),
    *("g", " run", "run", "-", "'", "’", "'s", ",", "g,", " (", ")", " é", "É", " 7", "7/7", "."),
]
END, WORDS = 1, ["cat", "cats", "dog", "run", "cat-run", "é", "7", "Dog"]
SOURCE = Sentence.of("cat dog")


class ToyCodec:
    end_id, never_written = END, (0,)
    spellings = tuple(subword.encode() for subword in SUBWORDS)
    caseless = np.arange(len(SUBWORDS))

    def subwords_of(self, word):
        rest, subwords = " " + word, []
        while rest:
            longest = max((p for p in SUBWORDS if rest.startswith(p)), key=len)
            if not longest:
                return [0]
            subwords.append(SUBWORDS.index(longest))
            rest = rest[len(longest) :]
        return subwords

    def encode(self, sentence):
        return [subword for word in sentence.words for subword in self.subwords_of(word)]


class Babbler:
    """Logits that depend on the last subword, the position and the row's seed."""

    start_id, end_id = 0, END

    def start(self, params, batch, beams, length):
        return batch["seed"], ()

    def step(self, params, seeds, own, tokens, position):
        return params[(seeds[:, None] + position) % len(params), tokens], seeds, own


def plain_words(text):
    """The definition of a word, a character at a time."""
    text, words, word = text.lower().replace("’", "'") + " ", [], ""
    for index, character in enumerate(text):
        if character.isalnum() or (character in "-'" and word and text[index + 1].isalnum()):
            word += character
        elif word:
            words.append(word.removesuffix("'s"))
            word = ""
    return words


def fits(items, words):
    if not items:
        return True
    if items[0] == "$":
        return not words
    if items[0] == "*":
        return any(fits(items[1:], words[skip:]) for skip in range(len(words) + 1))
    return words[:1] == [items[0].lower()] and fits(items[1:], words[1:])


def obeys(text, request):
    words = plain_words(text)
    for pattern in request.include:
        items = pattern.split()
        if not fits(items if {"*", "$"} & set(items) else ["*", *items], words):
            return False
    runs = [run.split() for p in request.exclude for run in p.replace("$", "").split("*")]
    if any(fits(["*", *run], words) for run in runs if run):
        return False
    count = sum(any(map(str.isalnum, chunk)) for chunk in text.split())
    return not request.length or request.length[0] <= count <= request.length[1]


def random_requests(rng, count):
    def pattern():
        items = [item for _ in range(rng.randint(1, 3)) for item in ("*", rng.choice(WORDS))]
        kept = [item for item in items if item != "*" or rng.random() < 0.6]
        return " ".join(kept + rng.choice([[], [], ["*"], ["$"]]))

    while count:
        fewest = rng.randint(3, 7)
        request = Request(
            "x",
            include=[pattern() for _ in range(rng.randint(0, 2))],
            exclude=[pattern() for _ in range(rng.randint(0, 2))],
            length=rng.choice([None, (fewest, fewest), (fewest, fewest + 2)]),
        )
        try:
            yield request, controls.enforced(checked(request)[1])
            count -= 1
        except InputError:
            continue


@pytest.fixture(scope="module")
def decode():
    hard = HardConstraints(ToyCodec())
    decoder = Decoder(Babbler(), hard, buckets=(32,), subwords_per_batch=8192)

    def run(logits, all_hard_controls, search):
        examples = [
            {**hard.example(hard_controls, SOURCE), "limit": 24, "seed": seed, "biased": [0]}
            | {"biases": [0.0]}
            for seed, hard_controls in enumerate(all_hard_controls)
        ]
        found = decoder(devices.replicate(logits.astype("f")), examples, search)
        return [["".join(SUBWORDS[subword] for subword in h.ids) for h in own] for own in found]

    return run


@pytest.mark.parametrize(
    ("search", "share"), [(Search(6, results=3), 0.8), (Search(6, top_k=len(SUBWORDS) - 1), 0.3)]
)
def test_every_hypothesis_obeys_random_hard_controls(decode, search, share):
    requests, hard_controls = zip(*random_requests(random.Random(0), 160), strict=True)
    logits = np.random.default_rng(0).normal(size=(17, len(SUBWORDS), len(SUBWORDS)))
    logits[..., END] += 1.5
    found = decode(logits, hard_controls, search)
    for request, own, texts in zip(requests, hard_controls, found, strict=True):
        for text in texts:
            assert obeys(text, request), (text, request)
            assert controls.held({"include": own.include}, "x", text)["include"]
    assert sum(map(bool, found)) >= share * len(requests)


def chain(*steps):
    """A model that all but knows one text. Each step maps a subword to the next ones' logits."""
    logits = np.full((17, len(SUBWORDS), len(SUBWORDS)), -30.0)
    for subword, following in steps:
        for other, logit in following.items():
            logits[:, SUBWORDS.index(subword), END if other is None else SUBWORDS.index(other)] = (
                logit
            )
    return logits


def hard_controls_of(**given):
    return [controls.enforced(parse_controls(given))]


def test_an_unlikely_word_goes_where_it_fits_and_never_after_the_stop(decode):
    logits = chain(
        ("", {" cat": 0, " dog": -9}),
        (" cat", {" run": 0}),
        (" dog", {" run": 0}),
        (" run", {".": 0}),
        (".", {None: 0, " dog": -1}),
    )
    assert (
        decode(logits, hard_controls_of(include="dog"), Search(6, results=3))[0][0] == " dog run."
    )


def test_a_sentence_is_not_cut_short_to_fit_a_length(decode):
    logits = chain(
        ("", {" cat": 0}),
        (" cat", {" run": 0, ".": -9, None: -9}),
        (" run", {".": 0}),
        (".", {None: 0}),
    )
    assert " cat." not in decode(logits, hard_controls_of(length=1), Search(6, results=3))[0]
    assert decode(logits, hard_controls_of(length=2), Search(6, results=3))[0][0] == " cat run."


def test_a_banned_word_may_begin_a_required_one(decode):
    logits = chain(
        ("", {" cat": 0}), (" cat", {".": 0, "-": -3}), ("-", {"run": 0}), ("run", {".": 0}),
        (".", {None: 0}),
    )  # fmt: skip
    found = decode(logits, hard_controls_of(include="cat-run", exclude="cat"), Search(6, results=3))
    assert found[0][0] == " cat-run."


def test_the_lexer_finds_the_words_of_real_subwords():
    codec = T5Codec("google-t5/t5-small")
    text = "The state-run U.S. firm's (1,200 workers) didn't--so \"Café\" owners' said; 3.5%/year. "
    subwords = codec.encode(Sentence.of(text)) + codec.subwords_of("end")
    runs = Lexer(codec.spellings).runs(jnp.array(subwords)).transpose(2, 0, 1).reshape(-1, 3)
    now, hashes, after = Reading.start(()), [], jax.jit(Reading.after)
    for run in np.array(runs):
        word, (now, ended) = now.word, after(now, run)
        hashes += [int(word)] * bool(ended)
    assert hashes == [word_hash(w + "'s" * (w == "firm")) for w in words_in(text)]
    assert now.length == len(text.split()) + 1
