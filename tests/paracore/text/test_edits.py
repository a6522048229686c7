import pytest

from paracore.text.edits import are_apart, edited, edits_between
from paracore.text.style import Sentence


@pytest.mark.parametrize(
    ("source", "output", "alone"),
    [
        (
            "We can't buy a big house.",
            "Sadly, we can't buy a large house.",
            ["Sadly, we can't buy a big house.", "We can't buy a large house."],
        ),
        (
            "Stop him calling.",
            "Prevent him from calling.",
            ["Prevent him calling.", "Stop him from calling.", "Prevent him from calling."],
        ),
        (
            "Tom said that he bought milk and fresh bread today.",
            "Tom stated that he bought fresh bread and milk today.",
            [
                "Tom stated that he bought milk and fresh bread today.",
                "Tom said that he bought fresh bread and milk today.",
            ],
        ),
        (
            "The plan (which had failed) was very costly.",
            "The plan, which had failed, was very dear.",
            [
                "The plan (which had failed) was very dear.",
                "The plan, which had failed, was very costly.",
            ],
        ),
        ("It rained.", "It rained.", []),
        ("It rained.", "", [""]),
    ],
)
def test_each_edit_stands_alone_but_a_move_is_never_halved(source, output, alone):
    source = Sentence.of(source)
    assert [edited(source, [edit]) for edit in edits_between(source, Sentence.of(output))] == alone


def test_only_edits_of_different_words_are_combined():
    source = Sentence.of("She quickly shut the door.")
    swiftly, closed, slammed = (
        edits_between(source, Sentence.of(source.text.replace(old, new)))[0]
        for old, new in (("quickly", "very fast"), ("shut", "closed"), ("quickly shut", "slammed"))
    )
    assert are_apart([closed, swiftly]) and not are_apart([slammed, closed])
    assert edited(source, [swiftly, closed]) == "She very fast closed the door."
