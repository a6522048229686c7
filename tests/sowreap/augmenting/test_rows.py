import logging
import math

import pytest

from paracore.errors import InputError
from sowreap.augmenting.rows import augment_rows


@pytest.fixture
def augmented(models):
    def augmented(rows, paraphrases, **options):
        models.paraphrases = paraphrases
        return augment_rows(rows, models.serve, models.embed, **options)

    return augmented


def new_texts(rows):
    return [row["text"] for row in rows if row["quality"]]


def test_originals_come_first_and_new_rows_copy_their_other_fields(augmented, models):
    rows = [{"Text": "a tea", "length": 9}, {"Text": None}]
    found = augmented(iter(rows), {"a tea": ["one tea", "tea"]}, num=1, strength="light")
    assert found == [
        {"Text": "a tea", "length": 9, "origin": 1, "quality": None},
        {"Text": None, "origin": 2, "quality": None},
        {"Text": "one tea", "length": 9, "origin": 1, "quality": 0.75},
    ]
    assert rows[0] == {"Text": "a tea", "length": 9}
    assert [(one.length, one.strength) for one in models.asked] == [(None, "light")]


def test_no_new_row_repeats_an_earlier_or_a_later_row(augmented):
    offered = {"a tea": ["One tea!", "some tea"], "one tea": ["Some, tea", "just tea"]}
    found = augmented([{"text": "a tea"}, {"text": "one tea"}], offered)
    assert new_texts(found) == ["some tea", "just tea"]


def test_a_paraphrase_nearer_to_another_label_is_dropped_and_counted(augmented, caplog):
    rows = [{"text": "a tea", "Intent": 0}, {"text": "a bus", "Intent": 1}]
    with caplog.at_level(logging.INFO, "sowreap"):
        found = augmented(rows, {"a tea": ["the bus", "the tea"]})
    assert new_texts(found) == ["the tea"]
    assert "added: 1; originals that got none: 1 of 2; paraphrases dropped: 1 for" in caplog.text


def test_a_paraphrase_is_not_blamed_for_its_original(augmented):
    labelled = [("tea", "a"), ("my tea", "a"), ("tea bus bus", "a"), ("bus", "b")]
    rows = [{"text": text, "kind": kind} for text, kind in labelled]
    found = augmented(rows, {"tea bus bus": ["bus bus tea", "bus bus"]}, label="KIND")
    assert new_texts(found) == ["bus bus tea"]


def test_a_formula_is_dropped_unless_its_original_opens_alike(augmented):
    offered = {"ask @bo": ["@bo, I ask"], "@al hi": ["@al hello", "=al hello there"]}
    assert new_texts(augmented([{"text": text} for text in offered], offered)) == ["@al hello"]


@pytest.mark.parametrize(("origin", "quality"), [("Peru", None), (1, 0.5), (1, None)])
def test_the_users_own_origin_and_quality_are_left_alone(augmented, origin, quality):
    rows = [{"text": text, "origin": origin, "quality": quality} for text in ("a tea", "a bus")]
    last = augmented(rows, {"a bus": ["one bus"]})[-1]
    assert last == rows[1] | {"text": "one bus", "origin_2": 2, "quality_2": 0.75}


def test_a_second_run_keeps_origins_and_paraphrases_only_originals(augmented, models):
    rows = [
        {"text": "one tea", "origin": 2.0, "quality": 0.6},
        {"text": "a bus", "origin": math.nan, "quality": math.nan},
        {"text": "a tea", "origin": 2.0, "quality": math.nan},
    ]
    found = augmented(rows, {"a tea": ["one tea", "some tea"], "a bus": ["one bus"]})
    assert [row["origin"] for row in found] == [2, 4, 2, 4, 2]
    assert [row["text"] for row in found[3:]] == ["one bus", "some tea"]
    assert [request.text for request in models.asked] == ["a bus", "a tea"]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (["a tea"], {}, "row 1 is a str"),
        ({"text": ["a tea"]}, {}, "not a dict"),
        ([{"body": "a tea"}], {}, "no field named text; give column one of: body"),
        ([{"text": "a", "label": 1, "intent": 2}], {}, "choose one with label"),
        ([{"text": "a"}], {"label": "text"}, "column that has the text"),
        ([{"text": "a"}], {"strength": "huge"}, "strength must be"),
        ([{"text": 7}], {}, "row 1: text must be a string"),
    ],
)
def test_bad_input_is_refused(augmented, rows, options, message):
    with pytest.raises(InputError, match=message):
        augmented(rows, {}, **options)


@pytest.mark.parametrize(
    ("marks", "held"),
    [
        ([{"start": 2, "end": 5}], "offsets"),
        ({"entities": [[2, 5, "DRINK"]]}, "offsets"),
        ('[{"end": 5, "start": 2}]', "offsets"),
        ("[(2, 5, 'DRINK')]", "offsets"),
        ("O B-drink", "tags"),
        (["O", "O"], "tags"),
        ([0, 0], "tags"),
        ([{"begin": 2, "end": 5}], "offsets"),
        ("['O' 'B-drink']", "tags"),
        (["a", "tea"], "tokens"),
        ("['A', 'tea', '.']", "tokens"),
    ],
)
def test_annotations_are_never_copied_to_a_text_that_they_do_not_fit(
    augmented, caplog, marks, held
):
    rows = [{"text": "a tea", "marks": marks}, {"text": "a bun", "marks": []}]
    found = augmented(rows, {"a tea": ["one tea"], "a bun": ["one bun"]})
    assert new_texts(found) == ["one bun"] and f"row 1: marks holds {held}" in caplog.text


@pytest.mark.parametrize("other", ["O", "B-12", "A B", "a tea", ["tea", "hot"], [1, 2], "(1, 2)"])
def test_other_fields_are_not_taken_for_annotations(augmented, other):
    found = augmented([{"text": "a tea", "other": other}], {"a tea": ["one tea"]})
    assert new_texts(found) == ["one tea"]
