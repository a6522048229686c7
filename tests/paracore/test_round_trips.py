"""Seeded property tests: what is written out reads back as it was."""

import contextlib
import csv
import io
import random

import pytest

from paracore.errors import InputError
from paracore.io.dialects import Dialect
from paracore.pipeline import split
from paracore.syntax import templates, trees
from paracore.text import placeholders
from paracore.text.patterns import Pattern
from paracore.text.tokens import tokenize
from paracore.types import Request

WORDS = ["cat", "Zoë", "don't", "well-known", "42", "X", "Y", "Łódź", "猫"]
ODDITIES = [
    "(",
    ")",
    "*",
    "$",
    "$3.50",
    "</s>",
    "<b>",
    "</b>",
    "{a}",
    "`b c`",
    "a@b.org",
    "🎉",
    "…",
]
ODDITIES += ["https://a.org/?b=1", "“", "”", ".", ",", "?", "\ue000", "##", "-"]


@pytest.fixture(params=range(3))
def rng(request):
    return random.Random(request.param)


def random_tree(rng, start, end):
    if end - start == 1 and rng.random() < 0.7:
        return trees.Tree(rng.choice(templates.TAGS), start, end)
    cuts = sorted(rng.sample(range(start + 1, end), min(rng.randint(0, 3), end - start - 1)))
    spans = zip([start, *cuts], [*cuts, end], strict=True)
    children = tuple(random_tree(rng, *span) for span in spans)
    return trees.Tree(rng.choice(templates.PHRASES), start, end, children)


def random_text(rng):
    chosen = rng.choices(WORDS * 3 + ODDITIES, k=rng.randint(1, 14))
    return "cat " + "".join(word + rng.choice([" "] * 8 + ["", "  ", "\n"]) for word in chosen)


def test_trees_and_templates(rng):
    for _ in range(100):
        words = rng.choices([*WORDS, "(", ")", ":-)", "*"], k=rng.randint(1, 12))
        tree = trees.Tree("ROOT", 0, len(words), (random_tree(rng, 0, len(words)),))
        assert trees.read_tree(tree.bracketed(words)) == (tree, words)
        assert trees.build_tree(tree.tags(), tree.chains()) == tree
        whole = templates.read_template(tree.bracketed(words))
        top = whole.top(rng.randint(1, 4))
        assert templates.read_template(str(top)) == top and top.misfit(whole) == 0


def test_a_damaged_tree_is_refused_or_read_and_never_crashes(rng):
    for _ in range(200):
        text = random_tree(rng, 0, 5).bracketed(WORDS)
        place = rng.randrange(len(text))
        unbalanced = text[:place] + rng.choice("()") + text[place:]
        for read in (trees.read_tree, templates.read_template):
            with pytest.raises(InputError):
                read(unbalanced)
            with contextlib.suppress(InputError):
                read(text[:place] + text[place + 1 :])


def test_patterns(rng):
    for _ in range(300):
        runs = [tuple(rng.choices(WORDS, k=rng.randint(1, 3))) for _ in range(rng.randint(1, 4))]
        pattern = Pattern(tuple(runs), rng.random() < 0.5, rng.random() < 0.5)
        assert Pattern.read(str(pattern)) == pattern
        filled = [word.upper() for run in runs for word in (*run, "gap")][:-1]
        assert pattern.matches(filled)
        assert pattern.matches(["gap", *filled]) != pattern.opens
        assert pattern.matches([*filled, "gap"]) != pattern.closes


def test_text_is_cut_into_parts_and_masked_with_nothing_lost(rng):
    for _ in range(300):
        text = random_text(rng)
        assert "".join("".join(t.text for t in tokenize(text)).split()) == "".join(text.split())
        parts = split.split(Request(text), {}, lambda own: placeholders.mask(own, str.isascii))
        assert "".join("".join(part.written for part in parts).split()) == "".join(text.split())
        for part in parts:
            restored = [part.masked.restore(word) for word in part.masked.sentence.words]
            assert restored == [token.text for token in part.tokens]


@pytest.mark.parametrize("delimiter", ",\t")
def test_table_cells(rng, delimiter):
    dialect = Dialect(delimiter)
    for _ in range(100):
        cells = [random_text(rng) + rng.choice(['"', ",", "\t", ";", "\r\n"]) for _ in range(3)]
        written = io.StringIO(dialect.row(map(dialect.cell, cells)), newline="")
        assert list(csv.reader(written, delimiter=delimiter)) == [cells]
