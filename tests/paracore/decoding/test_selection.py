import logging

import pytest

from paracore.decoding import merit
from paracore.decoding.rejection import surface_fault
from paracore.decoding.selection import Candidate, Pool, Selector
from paracore.metrics import naturalness
from paracore.metrics.entailment import DEFAULT_MODEL

SOURCE = "On Monday, Ines paid $40 for the old lamp."


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        ("Ines paid $40 for the old lamp on Monday.", None),
        ("on monday Ines paid $40 for the old lamp!", "copied the source"),
        ("Ines paid $14 for the old lamp on Monday.", "changed numbers"),
        ("Inez paid $40 for the old lamp on Monday.", "changed names"),
        ("Ines never paid $40 for the old lamp on Monday.", "changed negation"),
        ("She paid Ines $40 for the old lamp on Monday.", "changed a pronoun"),
        ("Ines paid $40 for a old lamp on Monday.", "mixed up a and an"),
        ("Ines paid $40 for the old old lamp on Monday.", "repeated words"),
        ("Ines paid $40 for the old lamp (on Monday.", "left a quote or bracket open"),
    ],
)
def test_surface_faults(output, fault):
    assert surface_fault(SOURCE, output) == fault


@pytest.mark.parametrize(
    ("output", "free", "fault"),
    [
        ("She said that he had lost her keys.", set(), "changed a pronoun"),
        ("She said that he had lost her keys.", {"her"}, None),
        ("He had lost his keys, she said.", set(), None),
        ("She said that he had lost the keys.", set(), None),
    ],
)
def test_a_pronoun_may_not_pass_to_another_person_in_the_sentence(output, free, fault):
    assert surface_fault("She said he had lost his keys.", output, (), free) == fault


def test_a_repetition_that_the_source_has_is_no_fault():
    assert surface_fault("Very, very few came today.", "Today very, very few came.") is None


def pool_of(source, merits):
    return Pool(
        Candidate(source),
        [Candidate(text, merit=3 + merit, similarity=1) for text, merit in merits.items()],
    )


def test_entailment_is_needed_in_both_directions():
    kept = "The shop was closed, so we went home."
    pool = pool_of(
        "We went home because the shop was closed.",
        {"We went home.": 0, "We went home because the shop was open.": -0.1, kept: -0.2},
    )
    Selector(None, None, DEFAULT_MODEL, None).fill([pool], 3)
    assert [candidate.text for candidate in pool.chosen] == [kept]
    assert pool.rejected == {"failed two-way entailment": 2}


def test_without_the_entailment_model_it_warns_once_and_ranks_for_variety(tmp_path, caplog):
    best, twin = "A storm hit the coast late last night.", "A storm hit the coast late that night."
    other = "Late last night, the coast was hit by a storm."
    last = "The shore was battered by wind as people slept."
    merits = {twin: -0.1, best: 0, other: -2, last: -2}
    pool = pool_of("A gale struck overnight.", merits)
    with caplog.at_level(logging.WARNING, "sowreap"):
        Selector(None, None, str(tmp_path / "absent"), None).fill([pool], 3)
    assert {candidate.text for candidate in pool.chosen} == {best, other, last}
    assert caplog.text.count("without the entailment check") == 1


def test_slips_that_entailment_overlooks_cost_merit(parser, encoder):
    sound = "Every spring, the farmer sells a red tractor."
    slips = [
        "Every spring, the farmers sell a red tractor.",
        "Every spring, the farmer sold a red tractor.",
        "Every spring, the farmer sells a tractor.",
    ]
    pool = pool_of(
        "The farmer sells a red tractor every spring.", dict.fromkeys([sound, *slips], 0)
    )
    Selector(parser, encoder, DEFAULT_MODEL, None).compare([pool])
    best, *others = pool.waiting
    assert len(others) == 3 and all(other.merit < best.merit - 1 for other in others)


def test_under_constraints_bad_grammar_and_a_lost_passive_cost_merit(parser, encoder):
    sound = "The guests were told about the change by email."
    faulty = [
        "The guests told about the change by email.",
        "The guests were told the about change.",
    ]
    pool = pool_of(
        "The guests were told of the change by email.", dict.fromkeys([sound, *faulty], 0)
    )
    pool.weights, pool.changes = merit.CONSTRAINED, 100  # So that none is rejected.
    Selector(parser, encoder, DEFAULT_MODEL, naturalness.DEFAULT_MODEL).compare([pool])
    best, *others = pool.waiting
    assert len(others) == 2 and all(other.merit < best.merit - 1 for other in others)
