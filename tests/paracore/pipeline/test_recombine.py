"""Hard controls that are met by recombining edits, or by a second model."""

import pytest

from paracore.errors import InputError
from paracore.pipeline import requests
from paracore.types import Options, Request

SOURCE = "The guests left the hotel because of the rain."


def dislikes(*words):
    return lambda output: 0.1 if any(word in output for word in words) else 0.9


def texts(result):
    return [own.text for own in result.paraphrases]


def test_the_edit_that_a_control_needs_is_freed_from_one_that_spoils_it(scripted):
    model = scripted({SOURCE: ["The visitors left the hotel because of the sun."]}, dislikes("sun"))
    [result] = model.paraphrase(SOURCE, exclude="guests")
    assert texts(result) == ["The visitors left the hotel because of the rain."]
    assert result.paraphrases[0].score == -1.5 and result.paraphrases[0].quality == 0.9
    assert not texts(model.paraphrase(SOURCE, exclude="rain")[0])


def test_edits_of_candidates_that_miss_the_controls_add_up_to_meet_them(scripted):
    outputs = [
        "The guests walked out of the hotel because of the rain.",
        "The tourists left the hotel on account of the rain.",
        "The visitors left the hotel because of the heavy rain.",
    ]
    model = scripted({SOURCE: outputs}, dislikes("tourists", "heavy"))
    [result] = model.paraphrase(SOURCE, length=12, include="visitors")
    assert texts(result) == ["The visitors walked out of the hotel on account of the rain."]


@pytest.mark.parametrize("setting", [{"nofilter": True}, {"nohard": True}, {"follow": SOURCE}])
def test_nothing_is_recombined_where_the_model_or_an_order_is_to_decide(scripted, setting):
    output = "The visitors left the inn because of the rain."
    [result] = scripted({SOURCE: [output]}).paraphrase(SOURCE, exclude="guests", **setting)
    assert texts(result) == [output]


def test_a_second_model_is_loaded_only_if_the_first_falls_short_and_adds_to_its_edits(scripted):
    first = scripted({SOURCE: ["The visitors left the hotel because of the rain."]})
    second = scripted({SOURCE: ["The guests left the hotel because of the downpour."]})

    def served(banned, load):
        return first.serve([requests.checked(Request(SOURCE, exclude=banned))], Options(1), load)[0]

    assert texts(served("guests", pytest.fail))
    both = served(["guests", "rain"], lambda: second)
    assert texts(both) == ["The visitors left the hotel because of the downpour."]


def test_a_sentence_that_is_all_a_quotation_changes_only_if_a_control_needs_it(scripted):
    quoted, output = '"We shall permit it."', '"We shall allow it."'
    model = scripted({quoted: [output]})
    assert texts(model.paraphrase(quoted, include="allow")[0]) == [output]
    assert not texts(model.paraphrase(quoted)[0])


def test_a_banned_word_that_stands_twice_is_replaced_by_two_edits(scripted):
    source = "The dog chased after another dog."
    outputs = ["The hound chased after another dog.", "The dog chased after another one."]
    [result] = scripted({source: outputs}).paraphrase(source, exclude="dog")
    assert texts(result) == ["The hound chased after another one."]


def test_a_second_model_that_fails_a_sentence_loses_nothing_but_one_that_is_missing_raises(
    scripted,
):
    def fail(*_):
        raise InputError("broken")

    output = "The visitors left the hotel because of the rain."
    first, second = scripted({SOURCE: [output]}, lambda _: 0.6), scripted({})
    second.model.generate, checked = fail, [requests.checked(Request(SOURCE, exclude="guests"))]
    assert texts(first.serve(checked, Options(1), lambda: second)[0]) == [output]
    with pytest.raises(InputError, match="broken"):
        first.serve(checked, Options(1), fail)


def test_a_text_is_scored_once_though_it_is_both_a_candidate_and_an_edit(scripted):
    output, scored = "The visitors left the hotel because of the rain.", []
    model = scripted({SOURCE: [output]}, lambda text: scored.append(text) or 0.9)
    assert texts(model.paraphrase(SOURCE, exclude="guests")[0]) == scored == [output]
