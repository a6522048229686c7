import pytest

from paracore.judging.rules import exact_fault, misquotes

SOURCE = "On Monday, Ines paid $40 for 3 kg of old brass."


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        ("Ines paid $40 for 3 kg of old brass on Monday.", None),
        ("Ines paid $40 for 3 kilograms of old brass on Monday.", None),
        ("on monday Ines paid $40 for 3 kg of old brass!", "copied the source"),
        ("Ines paid $14 for 3 kg of old brass on Monday.", "changed numbers"),
        ("Ines paid $40 for 3 pounds of old brass on Monday.", "changed units"),
        ("Ines paid $40 for 3 bits of old brass on Monday.", "changed units"),
        ("Inez paid $40 for 3 kg of old brass on Monday.", "changed names"),
        ("Ines paid $40 for 3 kg of `old` brass on Monday.", "damaged a protected span"),
    ],
)
def test_exact_faults(output, fault):
    assert exact_fault(SOURCE, output) == fault


@pytest.mark.parametrize(
    ("source", "output", "fault"),
    [
        ("The walk takes two hours.", "It is a two-hour walk.", None),
        ("The walk takes two hours.", "The walk takes two days.", "changed units"),
        ("We open at 9 a.m. daily.", "Each day we open at 9 am.", None),
        ("We open at 9 a.m. daily.", "Each day we open at 9 p.m.", "changed units"),
        ("It was a long day.", "It took ages.", None),
    ],
)
def test_a_unit_counts_where_it_follows_a_number(source, output, fault):
    assert exact_fault(source, output) == fault


def test_a_number_may_change_only_where_the_user_names_it():
    source = "Ann sold 12 eggs on 03/04."
    assert exact_fault(source, "Ann sold eggs on 03/04.") == "changed numbers"
    assert exact_fault(source, "Ann sold eggs on 03/04.", free={"12"}) is None
    assert exact_fault(source, "Ann sold eggs on 04/03.", free={"12"}) == "respelt a number"


def test_a_quotation_may_move_but_not_change_unless_the_user_names_a_word_in_it():
    quoted = ["We are tired."]
    assert not misquotes('"We are tired," she stated.', quoted)
    assert misquotes('"We are weary," she said.', quoted)
    assert misquotes('"Surely we are tired," she said.', quoted)
    assert misquotes("She said we are tired.", quoted)
    assert misquotes('"We are weary," she said.', quoted, free={"are"})
    assert not misquotes('"We are weary," she said.', quoted, free={"tired"})
