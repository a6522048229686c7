"""Controls in a paragraph, with the real parser and encoder and a model that follows a script."""

import itertools

import pytest

from paracore.pipeline import requests
from paracore.types import Options, Request

A = "The old guests left the hotel because it rained."
B = "Their car broke down on the way home."
C = "A farmer towed it to the village."
TEXT = f"{A} {B} {C}"
NEW_A = "Because it rained, the old guests left the hotel."
NEW_B = "On the way home, their vehicle broke down."
OLD_B = "Their old car failed on the way home."
NEW_C = "It was towed to the village by a farmer."
FRONTED = "(S(SBAR)(,)(NP)(VP)(.))"


@pytest.fixture
def pools(scripted):
    def shared(text=TEXT, **controls):
        checked = requests.checked(Request(text, **controls))
        return scripted({})._split([checked], Options())[0]

    return shared


@pytest.fixture
def answer(scripted):
    def result(script, text=TEXT, **controls):
        return scripted(script).paraphrase(text, **controls)[0]

    return result


@pytest.mark.parametrize(
    ("pattern", "parts"),
    [
        ("broke down", ["", "broke down", ""]),
        ("vehicle", ["", "vehicle", ""]),
        ("elderly visitors", ["elderly visitors", "", ""]),
        ("town", ["", "", "town"]),
        ("vehicle *", ["vehicle *", "", ""]),
        ("* hotel $", ["", "", "* hotel $"]),
        ("since * hotel * vehicle * farmer $", ["since * hotel *", "vehicle", "* farmer $"]),
    ],
)
def test_a_pattern_goes_to_the_sentences_that_it_concerns(pools, pattern, parts):
    found = pools(include=pattern)
    assert ["".join(map(str, pool.hard_controls.include)) for pool in found] == parts
    assert [pool.is_controlled for pool in found] == list(map(bool, parts))


def test_the_parts_of_a_pattern_stay_in_order(pools):
    found = pools(include="* farmer * hotel *")
    words = [word for pool in found for own in pool.hard_controls.include for word in own.words]
    assert words == ["farmer", "hotel"]


def test_a_ban_steers_only_the_sentence_with_the_word_but_holds_in_all(pools, answer):
    assert [pool.is_controlled for pool in pools(exclude="old")] == [True, False, False]
    elderly = A.replace("old", "elderly")
    [found] = answer({A: [elderly], B: [OLD_B, NEW_B]}, exclude="old").paraphrases
    assert found.text == f"{elderly} {NEW_B} {C}" and found.constraints == {"exclude": True}


def test_a_protected_span_concerns_the_sentences_that_it_lies_in(pools):
    assert [pool.is_controlled for pool in pools(protect="Their car")] == [False, True, False]
    required = [pool.model_controls.include for pool in pools(protect="way home. A farmer")]
    assert [list(map(str, own)) for own in required] == [[], ["way home"], ["A farmer"]]


@pytest.mark.parametrize("length", [(20, 20), (27, 27), (22, 31), (1, 999), (150, 160)])
def test_any_choice_within_the_shares_meets_the_length(pools, length):
    text = f"- {A} Thank you.\n- {B} {C}"
    found = [pool for pool in pools(text, length=length) if pool.segment.is_prose]
    shares = [pool.hard_controls.length for pool in found]
    totals = [2 + sum(choice) for choice in itertools.product(*shares)]
    assert shares[1] == (2, 2) and min(totals) == max(length[0], 7) and max(totals) <= length[1]
    if length[0] <= len(text.split()) <= length[1]:
        assert all(low <= n <= high for (low, high), n in zip(shares, (9, 2, 8, 7), strict=True))


def test_a_share_has_room_for_the_words_that_it_must_have(pools):
    assert pools(length=12, protect=C)[2].hard_controls.length == (7, 7)


def test_a_length_is_limited_by_the_number_of_sentences(answer):
    assert "from 1 to 120 words" in answer({}, A, length=121).error
    assert "from 1 to 360 words" in answer({}, length=361).error


def test_a_length_is_the_whole_texts(answer):
    script = {A: [NEW_A], B: [NEW_B], C: [NEW_C]}
    [found] = answer(script, length=24).paraphrases
    assert found.text == f"{NEW_A} {NEW_B} {C}" and found.constraints == {"length": True}
    result = answer({A: [NEW_A], B: [NEW_B]}, length=25)
    assert not result.paraphrases and result.notes[0] == (
        "sentence 1: no natural paraphrase of 10 words, its share of 25 words; "
        "try the range 21 to 30 for the whole text"
    )


def test_other_sentences_make_up_for_one_that_cannot_meet_its_share(answer):
    result = answer({A: [NEW_A], C: [NEW_C]}, f"- {A}\n- {B} {C}", length=28)
    [found] = result.paraphrases
    assert found.text == f"- {NEW_A}\n- {B} {NEW_C}" and found.constraints == {"length": True}
    assert found.quality == 0.8 and 0 < found.similarity < 1
    assert not any("min_quality" in note for note in result.notes)


def test_new_shares_risk_no_more_edits_than_the_length_needs(scripted):
    short, doubtful = "Rain drove the guests away.", "Their car broke down on the long way home."
    model = scripted({A: [short], B: [doubtful]}, lambda output: 0.6 if "long" in output else 0.9)
    [result] = model.paraphrase(TEXT, length="20-21")
    assert [own.text for own in result.paraphrases] == [f"{short} {B} {C}"]


def test_shares_that_give_an_answer_stay_and_keep_its_variety(answer):
    longer = [C.replace("village", f"{words} village") for words in ("next", "very next")]
    result = answer({C: longer}, f"{A} {C}", length="17-24")
    assert {own.text for own in result.paraphrases} == {f"{A} {own}" for own in longer}


def test_a_phrase_within_a_sentence_comes_before_one_across_two(pools):
    found = pools("They drove home. We were tired. At home we slept.", include="home we")
    assert [pool.is_controlled for pool in found] == [False, False, True]


def test_a_new_share_is_met_by_good_edits_alone_and_keeps_the_other_controls(scripted):
    spoilt = "The guests left the zoo because it rained."
    script = {A: [spoilt, A.replace("the hotel", "there")]}
    model = scripted(script, lambda output: 0.1 if "zoo" in output else 0.8)

    def texts(**controls):
        [result] = model.paraphrase(f"{C} {A}", length="1-15", **controls)
        return [own.text for own in result.paraphrases]

    assert texts(protect="the hotel") == [f"{C} {A.replace('old ', '')}"]
    assert texts(protect=["old", "the hotel"]) == []


@pytest.mark.parametrize(
    ("pattern", "parts"),
    [
        ("* the * the * the * the *", ["* the * the *", "the", "the"]),
        ("it rained. Their car", ["* it rained $", "Their car *", ""]),
        ("the * home a * village $", ["the *", "* home $", "a * village $"]),
    ],
)
def test_a_pattern_that_the_text_matches_stays_where_it_is(pools, answer, pattern, parts):
    found = pools(include=pattern)
    assert ["".join(map(str, pool.hard_controls.include)) for pool in found] == parts
    [result] = answer({A: [A.replace("old", "elderly")]}, include=pattern).paraphrases
    assert result.text == TEXT.replace("old", "elderly")


def test_the_first_note_names_the_sentence_that_was_the_obstacle(answer):
    result = answer({B: [NEW_B]}, include="town")
    assert not result.paraphrases
    assert result.notes[0].startswith('sentence 3: no natural paraphrase with "town"; try ')


def test_a_ban_that_only_the_joined_text_breaks_is_kept_too(answer):
    result = answer({A: [NEW_A], B: [NEW_B]}, exclude="hotel on")
    assert not result.paraphrases and result.notes[-1].endswith("as a whole text: exclude")
    assert result.notes[0].startswith('no natural paraphrase without "hotel on"')


@pytest.mark.parametrize("shape", [{"template": FRONTED}, {"exemplar": "When it rang, we left."}])
def test_a_shape_goes_to_the_sentence_that_suits_it(pools, answer, shape):
    text, [name] = f"{B} {A}", shape
    assert [pool.is_controlled for pool in pools(text, **shape)] == [False, True]
    [fitting] = answer({A: [NEW_A], B: [NEW_B]}, text, **shape).paraphrases
    assert fitting.text == f"{NEW_B} {NEW_A}" and fitting.constraints == {name: True}
    result = answer({B: [NEW_B]}, text, **shape)
    assert result.paraphrases[0].constraints == {name: False}
    assert result.notes[-1] == f"1 of 1 do not fit the {name} in sentence 2"


def test_an_order_is_cut_at_the_sentences_unless_it_mixes_them(pools):
    text = "We left early. They stayed."
    found = pools(text, order=[2, 3, 1, 4, 5, 6, 7])
    assert [pool.controls["order"] for pool in found] == [(2, 3, 1, 4), (1, 2, 3)]
    assert len(pools(text, order=[4, 5, 6, 7, 1, 2, 3])) == 1


def test_outputs_that_miss_the_order_rank_last(answer):
    script = {A: [A.replace("old", "elderly"), NEW_A], B: [NEW_B, OLD_B, B.replace("car", "van")]}
    order = [4, 5, 6, 7, 8, 9, 1, 2, 3, *range(10, 20)]
    result = answer(script, f"{A} {B}", order=order)
    fits = [own.constraints["order"] for own in result.paraphrases]
    assert fits[0] and not fits[-1] and fits == sorted(fits, reverse=True)


def test_each_sentence_to_follow_guides_the_nearest(pools):
    guides = [pool.controls.get("follow") for pool in pools(follow=f"{NEW_C} {NEW_A}")]
    assert guides == [NEW_A, None, NEW_C]


@pytest.mark.parametrize(
    ("controls", "note"),
    [
        ({"length": 20}, "of 20 words; try 8 to 11"),
        ({"length": 1}, "of 1 word; try 8 to 11"),
        ({"length": 10}, "of 10 words; try the range 8 to 11"),
        ({"include": "hotel *"}, 'with "hotel *"; try its words in any place'),
        ({"protect": "hotel"}, 'that keeps "hotel"; try letting it change'),
        ({"protect": "the hotel"}, 'that keeps "the hotel"; try keeping fewer words'),
        ({"similarity": 0.5}, "of that similarity; try a value from 0.85 to 0.95"),
    ],
)
def test_a_sentence_with_no_answer_is_told_what_would_work(answer, controls, note):
    assert answer({}, A, **controls).notes[0] == f"no natural paraphrase {note}"


def test_the_bar_is_blamed_only_if_it_stopped_a_candidate(answer):
    asked = {"exclude": "old", "min_quality": 0.95}
    result = answer({A: [A.replace("old", "elderly")]}, A, **asked)
    assert result.notes[0] == "no natural paraphrase of quality 0.95; try a lower min_quality"
    assert answer({}, A, **asked).notes[0].endswith('without "old"; try another word')


def test_a_wide_range_is_blamed_only_if_it_stopped_a_candidate(answer):
    result = answer({A: ["Rain sent the guests away."]}, A, length="8-11")
    assert result.notes[0] == "no natural paraphrase of 8 to 11 words; try a wider range"


@pytest.mark.parametrize("controls", [{"length": "1-100"}, {"similarity": 0.9}])
def test_no_advice_repeats_the_request(answer, controls):
    [note] = answer({}, A, **controls).notes
    assert note.startswith("found 0 of 5")


def test_a_quotation_is_named_as_the_obstacle(answer):
    [note] = answer({}, f'"{A}"', protect="the hotel").notes
    assert note.endswith("the text is all a quotation, which is kept as it is")
