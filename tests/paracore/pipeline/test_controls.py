import dataclasses

import pytest

from paracore.errors import InputError
from paracore.judging.rules import strain
from paracore.pipeline import controls, requests
from paracore.pipeline.candidate import Candidate
from paracore.syntax.templates import read_template
from paracore.text import placeholders
from paracore.text.patterns import Pattern
from paracore.text.style import Sentence
from paracore.types import Request

TEXT = "The old guests left because it rained."


def hard_controls(text=TEXT, **given):
    return controls.enforced(requests.checked(Request(text, **given))[1])


@pytest.mark.parametrize(
    ("given", "text", "holds"),
    [
        ({"include": "* violated * ceasefire $"}, 'They violated the "Ceasefire."', True),
        ({"include": "* violated * ceasefire $"}, "They violated the ceasefire today.", False),
        ({"include": "since * elderly *"}, "Since then the elderly left.", True),
        ({"include": "since * elderly *"}, "And since then the elderly left.", False),
        ({"include": "* a * a $"}, "Take a.", False),
        ({"include": "old guests"}, "The old, guests left.", True),
        ({"include": "old guests"}, "The old hotel guests left.", False),
        ({"include": ["guest", "left"]}, "We left the guest’s room.", True),
        ({"include": "$5"}, "It costs $5 now.", True),
        ({"include": "* 2020$"}, "In 2020 sales rose.", False),
        ({"include": "US$ 5"}, "It is US$ 5 now.", True),
        ({"include": "state"}, "A state-run firm.", False),
        ({"exclude": "state"}, "A state-run firm states it.", True),
        ({"exclude": "old guests"}, "The guests were old.", True),
        ({"exclude": "* old * because *"}, "They left BECAUSE of rain.", False),
        ({"length": 4}, "Well - we left.", True),
        ({"length": "2-3"}, "Well - we left.", False),
        ({"protect": "old guests"}, "The Old guests went.", False),
        ({"protect": "old"}, "The older guests went.", False),
        ({"protect": "old guests"}, "Off went the old guests.", True),
    ],
)
def test_what_the_hard_controls_mean(given, text, holds):
    assert controls.held(requests.parse_controls(given), TEXT, text) == dict.fromkeys(given, holds)


@pytest.mark.parametrize("text", ["a b", "a * b *", "* a b * c $", "a $", "a *"])
def test_a_pattern_prints_as_it_reads(text):
    assert str(Pattern.read(text)) == text


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"template": "(S(NP)(VP)"}, r"\(S is never closed"),
        ({"template": "(S(NP)(VP)))"}, "unexpected '\\)' at character 12"),
        ({"template": "(S(NP)(VERB))"}, "unknown label 'VERB'"),
        ({"template": "NP VP"}, "should look like"),
        ({"template": "(NP)(VP)"}, "one tree"),
        ({"template": "(S" * 99}, "levels deep"),
        ({"include": "* Old * rain $", "exclude": "old"}, "'old' is both banned.*required"),
        ({"protect": "old guests", "exclude": "* guests *"}, "both banned.*protect"),
        ({"include": ["a b c", "* d * e"], "length": "2-4"}, "5 words are required.*only 4"),
        ({"include": ["we *", "they *"]}, "cannot both open"),
        ({"include": "* a $ b"}, "must come last"),
        ({"include": "* $"}, "has no words"),
        ({"include": [3]}, "must be a string"),
        ({"exclude": [""]}, "is empty"),
        ({"protect": "young"}, "not in the text"),
        ({"protect": "guest"}, "cuts a word"),
        ({"text": "See https://a.org/docs now.", "exclude": "docs"}, "banned.*a.org/docs"),
        ({"include": "broke it $", "length": 5}, "is the whole sentence"),
        ({"template": "(ROOT)"}, "one child"),
        ({"template": "(S(ROOT))"}, "outermost"),
        ({"length": "many"}, "12 or 8-12"),
        ({"length": True}, "12 or 8-12"),
        ({"length": "9-3"}, "backwards"),
        ({"length": 0}, "at least 1"),
        ({"similarity": 85}, "up to 1"),
        ({"similarity": float("nan")}, "up to 1"),
        ({"min_quality": 80}, "from 0 to 1"),
        ({"min_quality": "high"}, "from 0 to 1"),
        ({"template": "(S)", "exemplar": "Go."}, "not both"),
        ({"follow": "Go.", "template": "(S)"}, "not both"),
    ],
)
def test_a_bad_request_names_its_cause(given, message):
    with pytest.raises(InputError, match=message):
        hard_controls(**given)


def test_overlapping_patterns_and_numbers_are_not_counted_twice():
    assert hard_controls(include=["paid 3,000", "3,000 euros"], length=3).length == (3, 3)


def test_shared_controls_fill_in_what_a_request_lacks():
    shared = {"length": 5, "exemplar": "Go.", "protect": ["Ann"]}
    first, second = requests.as_requests([Request("Ann left.", template="(S)"), "Bo left."], shared)
    assert (first.length, first.exemplar, first.protect) == (5, None, ["Ann"])
    assert (second.exemplar, second.protect) == ("Go.", [])


def test_hard_controls_reach_the_model_in_its_own_terms():
    text = "we flew to łódź , did n't we ?"
    masked = placeholders.mask(Sentence.of(text), str.isascii)
    [mark] = masked.originals
    theirs = hard_controls(text, include="* Łódź $", protect="to łódź", length=9)
    ours = theirs.in_model_terms(text, masked)
    assert [pattern.words for pattern in ours.include] == [[mark], ["to", mark]]
    assert ours.length == (6, 6)
    [joined] = hard_controls(text, include="did n't we 'll").in_model_terms(text, masked).include
    assert joined.words == ["didn't", "we'll"]


def test_a_word_inside_a_field_is_not_taken_for_a_patterns():
    text = "Hello {name}, sign in."
    masked = placeholders.mask(Sentence.of(text), str.isascii)
    ours = hard_controls(text, include=["your name", "{name}", "the U.S."]).in_model_terms(
        text, masked
    )
    spelt = [pattern.as_typed().words for pattern in ours.include]
    assert spelt == [["your", "name"], list(masked.originals), ["the", "U.S."]]


@pytest.mark.parametrize(
    ("output", "fits"),
    [("Since it rained, she went.", True), ("She went because it rained.", False)],
)
def test_an_output_that_ignores_its_order_does_not_fit(output, fits):
    source = ["She", "left", "because", "it", "rained", "."]
    found = controls.fits({"order": (4, 5, 1, 2, 3, 6)}, source, Candidate(output))
    assert found["order"][0] == fits and (found["order"][1] > 1) != fits


@pytest.mark.parametrize(
    ("given", "output", "fault"),
    [
        ({"include": "hotel"}, "The old guests left because it rained hotel.", "only added"),
        ({"include": "hotel"}, "The old guests went because it rained. Hotel.", "only added"),
        ({"include": "hotel"}, "The old hotel guests left because it rained.", None),
        ({"include": "U.S."}, "The old U S guests left because it rained.", "apart"),
        ({"length": 4}, "The old guests left.", "cut short"),
        ({"length": 5}, "The elderly guests left because.", "cut short"),
        ({"include": "hotel"}, "The elderly guests left as it rained hotel.", "only added"),
        ({"exclude": "guests"}, "The old visitors left because it rained.", None),
        ({"exclude": "old"}, "The age-old guests left because it rained.", "hyphenated"),
        ({"exclude": "old guests"}, "The old-guests left because it rained.", "hyphenated"),
        ({"exclude": "age"}, "The age-old guests left because it rained.", None),
        ({"exclude": "old", "include": "age-old"}, "The age-old guests left as it rained.", None),
    ],
)
def test_meeting_a_control_in_letter_only_is_a_fault(given, output, fault):
    found = strain(TEXT, output, hard_controls(**given))
    assert fault in found if fault else found is None


def test_a_ban_with_a_hyphen_cannot_hide_in_a_longer_word_either():
    source, controls = "We took the high-speed train.", hard_controls(exclude="high-speed")
    assert "hyphenated" in strain(source, "We took the ultra-high-speed train.", controls)
    assert strain(source, "We took the express train.", controls) is None
    assert strain(source, "We took the train that runs at high speed.", controls) is None


def test_a_template_is_read_in_any_common_form_and_fits_to_its_own_depth():
    whole = read_template("( (S (NP-SBJ (PRP We)) (VP (VBD left)) (. .)))")
    assert str(whole) == "(ROOT(S(NP(PRP))(VP(VBD))(.)))" and whole.is_full
    assert read_template("(ROOT (S (NP ) (VP ) (. )))") == whole.top(2)
    misfits = {"(S(NP)(VP(VBD))(.))": 0, "(S(NP(NN))(VP)(.))": 1, "(S(PP)(,)(NP)(VP)(.))": 2}
    assert {text: read_template(text).misfit(whole) for text in misfits} == misfits
    assert read_template("(S(NP)(VP))").with_stop_of(whole) == whole.top(2)


def test_a_template_may_be_as_deep_as_its_limit():
    def nested(levels):
        return "(ROOT" + "(S" * (levels - 1) + ")" * levels

    assert len(list(read_template(nested(50)).nodes())) == 50
    with pytest.raises(InputError, match="more than 50 levels"):
        read_template(nested(51))


def test_the_table_and_the_request_have_the_same_controls():
    fields = {field.name for field in dataclasses.fields(Request)}
    assert fields - {"text", "id"} == set(controls.CONTROLS)
