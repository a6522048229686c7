"""The shipped judge."""

import pytest

from paracore.errors import InputError
from sowreap_jax import SowReap

SOURCE = "The nurse gave the doctor a note before the long meeting began."
GOOD = "Before the long meeting started, the nurse handed the doctor a note."
FLAWED = {
    "roles": "The doctor gave the nurse a note before the long meeting began.",
    "steps": "The long meeting began before the nurse gave the doctor a note.",
    "negation": "The nurse did not give the doctor a note before the long meeting began.",
    "dropped": "The nurse gave the doctor a note.",
    "grammar": "Gave the nurse before the long meeting began a note the doctor.",
    "sense": "The nurse gave the doctor a melody before the long meeting began.",
}


@pytest.mark.parametrize("fault", FLAWED)
def test_it_passes_a_good_paraphrase_and_fails_a_flawed_one(tools, few_shapes, fault):
    good, flawed = tools.judge.qualities([(SOURCE, GOOD), (SOURCE, FLAWED[fault])])
    assert 0 <= flawed < 0.5 < good <= 1


@pytest.mark.parametrize(
    "pair",
    [
        ("Close my account.", "My account has been closed."),
        ("can you turn off the lights", "can i turn off the lights"),
        (
            "How long will it take to deliver to the US?",
            "How long will it take for the US to deliver?",
        ),
        ("The city council approved the plan.", "The town council approved the plan."),
        ("Why was I charged when I withdrew money?", "Why was I charged when I rew money?"),
        ("Is the machine broken?", "Is broken the machine?"),
        ("%1$s has invited you, so please reply.", "please respond, so %1$s has invited you."),
    ],
)
def test_it_fails_small_changes_that_spoil_a_sentence(tools, few_shapes, pair):
    assert tools.judge.qualities([pair])[0] < 0.5


def test_it_is_told_where_the_sides_differ(tools):
    found = tools.judge.inputs("we left very early", "we went very early")["matches"]
    assert found == [1, 3, 1, 2, 3, 1, 3, 1, 2, 3, 1]


def test_a_long_address_on_both_sides_is_cut_and_a_long_text_is_refused(tools):
    address = "https://example.org/" + "a1-" * 700 + "z"
    assert len(tools.judge.inputs(f"See {address} now.", f"Now see {address}.")["ids"]) < 100
    with pytest.raises(InputError, match="the limit is 640"):
        tools.judge.qualities([("word " * 400, "term " * 400)])


def test_a_judge_that_cannot_be_loaded_is_an_error(tmp_path):
    with pytest.raises(InputError, match="neither an exported model"):
        SowReap.load(judge=tmp_path)
