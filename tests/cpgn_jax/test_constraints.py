import numpy as np
import pytest

from cpgn_jax import catalogue
from cpgn_jax.constraints import TYPES, Pair, Tree, draw_values, types_named
from paracore.errors import InputError
from paracore.syntax.templates import LABELS, read_template
from paracore.text.patterns import Pattern

SOURCE, TARGET = (
    "The old guests left because it rained.",
    "Since it rained, the elderly guests left.",
)
BEFORE = read_template("(S(NP(DT)(JJ)(NNS))(VP(VBD)(SBAR(IN)(S(NP(PRP))(VP(VBD)))))(.))")
AFTER = read_template("(S(SBAR(IN)(S(NP(PRP))(VP(VBD))))(,)(NP(DT)(JJ)(NNS))(VP(VBD))(.))")
PAIR = Pair(SOURCE, TARGET, lambda: AFTER, 0.9)


def draws(name, varied):
    rng = np.random.default_rng(0)
    return [TYPES[name].draw(PAIR, rng, varied) for _ in range(60)]


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("varied", [False, True])
def test_a_drawn_value_holds_in_its_pair_and_encodes_within_its_alphabet(name, varied):
    kind = TYPES[name]
    for value in draws(name, varied):
        assert kind.error(value, PAIR) == 0
        members = [member for group in kind.encode(value) for member in group]
        assert all(0 <= m < kind.symbols if isinstance(m, int) else kind.has_words for m in members)


@pytest.mark.parametrize("name", TYPES)
def test_a_copy_of_the_source_breaks_each_kind(name):
    copy = Pair(SOURCE, SOURCE + " Yes.", lambda: BEFORE, 1.0)
    assert all(TYPES[name].error(value, copy) > 0 for value in draws(name, False))


def test_the_papers_patterns_are_one_or_two_changed_words_in_order():
    def texts(name):
        return {str(pattern) for [pattern] in draws(name, False)}

    assert texts("include") == {"Since *", "elderly", "Since * elderly *"}
    assert texts("exclude") == {"old", "because", "* old * because *"}


def test_an_exclusion_is_encoded_as_in_training_though_requests_split_it():
    drawn, kind = Pattern.read("* old * because *"), TYPES["exclude"]
    assert kind.encode(tuple(drawn.phrases())) == kind.encode((drawn,))


def test_a_tree_is_encoded_as_its_prefix_bracketing():
    names = dict(enumerate(LABELS)) | {Tree.OPEN: "(", Tree.CLOSE: ")", Tree.END: ""}
    groups = Tree().encode(AFTER)
    assert "".join(names[symbol] for group in groups for symbol in group) == str(AFTER)
    assert len(groups) == len(AFTER.leaves())


def test_dropout_gives_every_subset_and_no_dropout_gives_all():
    rng, kinds = np.random.default_rng(0), types_named(["length", "include"])
    assert len({tuple(draw_values(kinds, PAIR, rng, 0.5, False)) for _ in range(60)}) == 4
    assert {tuple(draw_values(kinds, PAIR, rng, 0, False)) for _ in range(9)} == {
        ("length", "include")
    }
    with pytest.raises(InputError, match="'lenght' is no constraint"):
        types_named(["lenght"])


def test_only_templates_whose_parts_a_sentence_has_suit_it():
    others = [read_template(t) for t in ("(S(PP)(,)(NP)(VP)(.))", "(SQ(VBD)(NP)(VP)(.))")]
    counted = catalogue.count_templates((BEFORE, t) for t in [*others, AFTER, BEFORE, BEFORE])
    assert next(iter(counted["shares"].items())) == (str(BEFORE.top(2)), 0.4)
    assert catalogue.suited_templates(counted, BEFORE) == [AFTER.top(2)]
