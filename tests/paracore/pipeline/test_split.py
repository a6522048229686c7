import pytest

from paracore.pipeline import split
from paracore.text import placeholders
from paracore.text.facts import changed_fact
from paracore.types import Request

MARK = placeholders.PLAIN[0]


def segments(text):
    return split.split(Request(text), {}, lambda sentence: placeholders.mask(sentence, str.isascii))


@pytest.mark.parametrize(
    ("source", "draft", "output"),
    [
        ("Please run `make` first.", f"{MARK} should be run first", "`make` should be run first."),
        ("Łódź is a big city.", f"a big city is {MARK}.", "A big city is Łódź."),
        ("Do you leave at 5 p.m.?", "is it at 5 p.m.?", "Is it at 5 p.m.?"),
        ("Is the U.S. your home?", "Is your home the U.S.", "Is your home the U.S.?"),
        ("Today I left the U.S.", "I left the U.S. today", "I left the U.S. today."),
        ("Bring these items:", "Take these items.", "Take these items:"),
        ("Is it late?", "it is late.", "It is late?"),
        ("No stop here", "Here no stop.", "Here no stop"),
        ("Buy an iPad!", "iPad, buy one", "iPad, buy one!"),
        ("We flew to the U.S.", "To the U.S. we flew", "To the U.S. we flew."),
        ("He said so.", 'He said "so."', 'He said "so."'),
        ("a headline", "the headline.", "the headline"),
        ("Send the file (PDF) now ?", "Now send the file (PDF)?", "Now send the file (PDF)?"),
        ("See https://a.org/b_(c).", f"Visit {MARK}.", "Visit https://a.org/b_(c)."),
        ("Send 8 GB by 9:15 p.m. today.", "By 9:15pm send 8gb.", "By 9:15 p.m. send 8 GB."),
        ("Mr\xa0Li ran 5\xa0km.", "5 km is what Mr Li ran.", "5\xa0km is what Mr\xa0Li ran."),
        (
            "It sold rock ’n’ roll in the ’90s.",
            "In the '90s it sold rock 'n' roll.",
            "In the ’90s it sold rock ’n’ roll.",
        ),
        ("It hit 38.5 °C (dry).", "It reached 38.5°C (dry).", "It reached 38.5 °C (dry)."),
        ("Dr.\xa0Li ran home.", "Home ran Dr Li.", "Home ran Dr.\xa0Li."),
        (
            "The ro\u200bads froze\u200e, alas.",
            "Alas, the roads froze.",
            "Alas, the ro\u200bads froze.",
        ),
        ("The U.S. told us.", "We were told by the US.", "We were told by the U.S."),
        ('He said "no" to us.', 'He told us "no" today.', 'He told us "no" today.'),
        ("We left\nthe house.", "Then we left the house.", "Then we left the house."),
        ("Now it&#39;s late.", f"{MARK} late now.", "it&#39;s late now."),
        ("We won ;) at last.", f"At last we won {MARK}.", "At last we won ;)."),
        ("Go (see a.org/b?c=1).", f"Go (visit {MARK}).", "Go (visit a.org/b?c=1)."),
    ],
)
def test_an_output_opens_and_ends_as_its_source_does(source, draft, output):
    [part] = segments(source)
    assert part.finish(draft)[1] == output


def test_a_face_stands_outside_its_sentence():
    assert [part.written for part in segments("We won. :-) They lost :(")] == [
        "We won.",
        ":-)",
        "They lost",
        ":(",
    ]


def test_lower_cased_text_is_split_unless_it_is_pretokenised():
    assert len(segments("it rained. we left. nobody minded.")) == 3
    assert len(segments("it rained . we left .")) == 1


@pytest.mark.parametrize(
    ("source", "output", "fact"),
    [
        ("Take .5 mg.", "Take 5 mg.", "numbers"),
        ("Take 2 pills 2 times.", "Take 2 pills.", "numbers"),
        ("I saw twenty-one cats.", "I saw twenty cats.", "numbers"),
        ("I saw twenty-five cats twice.", "I saw 25 cats two times.", None),
        ("She came first.", "She came second.", "numbers"),
        ("Choose plan B.", "Choose plan C.", "names"),
    ],
)
def test_facts_in_less_common_spellings(source, output, fact):
    assert changed_fact(source, output) == fact


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ('He said, "We won\'t go," and left.', [["We won't go,"]]),
        ("“Stay here. It is late,” she said. We left.", [["Stay here."], ["It is late,"], []]),
        ("She said, 'I can't stay.'", [["I can't stay."]]),
        ("he said , `` we wo n't go . ''", [["we won't go."]]),
        ('we will win," the coach added.', [["we will win,"]]),
        ('"It is over\n\nWe left.', [["It is over"], []]),
        ("The boys' 5\" nails date from the '90s and the girls' too.", [[]]),
        ("In '99 we moved to my parents' house.", [[]]),
        ('He said,"We will win."', [["We will win."]]),
        ("he 's sure that it 's the boys ' turn .", [[]]),
    ],
)
def test_each_sentence_knows_its_part_of_a_quotation(text, quoted):
    assert [part.quoted for part in segments(text)] == quoted


def test_a_pair_of_tags_may_not_lose_its_words():
    [part] = segments("Now press <i>Next</i> twice.")
    opening, closing = placeholders.OPENING[0], placeholders.CLOSING[0]
    assert part.masked.is_intact(f"Press {opening} Next {closing} twice now.")
    assert not part.masked.is_intact(f"Press {opening} {closing} next twice now.")


@pytest.mark.parametrize(
    "span",
    [
        r"~\citep[p.~4]{roe2020}",
        r"\textit{very {wide} gaps}",
        "$x_i + 1$",
        "{k, plural, one {# old file} other {# old files}}",
        '[ten euros]{"entity": "sum"}',
        "{back garden|place}",
        "~~next week~~",
        "*quite*",
    ],
)
def test_markup_is_one_span_with_all_that_it_holds(span):
    [part] = segments(f"We wrote {span} for $5 and $6.")
    assert list(part.masked.originals.values()) == [span]


@pytest.mark.parametrize("fields", ["%s %d", "%s %s", "{} {}"])
def test_fields_without_a_name_keep_their_order(fields):
    [part] = segments("Today {} called {}.".format(*fields.split()))
    first, second = placeholders.PLAIN[:2]
    assert part.masked.is_intact(f"{first} rang {second} today.")
    assert not part.masked.is_intact(f"Today {second} was called by {first}.")


@pytest.mark.parametrize(
    "text",
    [
        "The gap narrows (see Fig. 2 and App. Sec. B1).",
        "It shrinks (cf. Eq. 2 and Suppl. Tab. S1).",
        "Roe et al. [2020] found a gap.",
        "Roe et al. (2020) agree on p. 12 of Vol. 3.",
        "\u200fThe gap narrows.\u200e",
    ],
)
def test_a_reference_or_a_direction_mark_does_not_cut_a_sentence(text):
    assert [part.written for part in segments(text)] == [text.strip("\u200e\u200f")]


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("We will tour the U.S. soon.", "All of us will soon tour the U.S."),
        ("By 8 a.m. in York, I will be home.", "By 8 a.m. I am in York, at home."),
        ("IT is slow to mend it.", "We wait, as it is mended by IT."),
        ("He said no. 4 of us left.", "4 of us left, and he said no."),
        ("We made 2, 400 were lost.", "We made 2,400 and lost them."),
    ],
)
def test_a_look_alike_is_not_respelt(source, draft):
    assert segments(source)[0].finish(draft)[0] == draft


@pytest.mark.parametrize(
    "text",
    [
        "It was d**n cold, and d**n wet.",
        "I don`t mind, and we won`t go.",
        "It is $5 here and 7$ there.",
        "If a<b, we stop until b>c holds.",
        "So...then we left.",
    ],
)
def test_prose_is_not_taken_for_markup(text):
    [part] = segments(text)
    assert not part.masked.originals
