import pytest

from sowreap.augmenting import rasa_markup, slots
from sowreap.augmenting.examples import Example


def example_of(written):
    text, found = rasa_markup.parsed(written)
    return Example("", text, slots=found)


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("go from [Oslo](from) to [Rome](to)", "To [Rome](to), go from [Oslo](from)."),
        ("[York](a) or [New York](b)", "[New York](b) or else [York](a)"),
        ("[tea](x) and more [tea](x)", "[tea](x), then [tea](x)"),
        ("an [art](x) party", "a party for [art](x)"),
        ("wake me at [9](hour)[am](half)", "at [9](hour)[am](half), wake me"),
        ("[Ann](who)'s list", "the list of [Ann](who)"),
        ("show [Ann](who)'s list", "open [Ann](who)'s list"),
        ("rate it [2](a) of [2](b) stars now", "now give it [2](a) of [2](b) stars"),
        ("please book a [book](x) now", "kindly please book a [book](x) now"),
    ],
)
def test_values_are_tagged_at_their_new_places(original, expected):
    text, wanted = rasa_markup.parsed(expected)
    assert slots.find_again(example_of(original), text) == wanted


@pytest.mark.parametrize(
    ("original", "text"),
    [
        ("fly to [Oslo](city)", "fly north"),
        ("fly to [Oslo](city)", "fly to oslo"),
        ("fly to [Oslo](city)", "Oslo, fly to Oslo"),
        ("fly to [Oslo](city)", "an Oslo-bound flight"),
        ("weather in [Oslo](city)", "Oslo's weather"),
        ("add [5](n) cups", "add 5.5 cups"),
        ("[red wine](a) and [wine list](b)", "the red wine list"),
        ("[2](adults) adults and [2](kids) kids", "2 kids and 2 adults"),
        ("book a [book](x)", "a book to book"),
    ],
)
def test_a_doubtful_value_gives_nothing(original, text):
    assert slots.find_again(example_of(original), text) is None


def test_a_slot_inside_a_word_protects_the_whole_word():
    assert slots.values_of(example_of("[Ann](a) at [9](h)am, [Ann](a)")) == ["Ann", "9am"]
