import textwrap

import pytest

from sowreap.rewriting.document import rewrite

PROSE = (
    "The first sentence is long enough to fill a line by itself, and it stays. The big dog ran to "
    "the big house by the big river. Nobody there had ever seen it run so far in a single day."
)
NEW = PROSE.replace("big", "very large")
both_formats = pytest.mark.parametrize("markdown", [True, False])


@both_formats
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("first", "others"), [("", ""), ("- ", "  "), ("10. ", "    "), ("  ", "")]
)
def test_a_wrapped_paragraph_is_read_whole_and_wrapped_again(
    swapping, markdown, newline, first, others
):
    def document(prose):
        ruler = "x" * 24 + " " + "y" * 25 + "\nends   here."
        lines = textwrap.fill(prose, 50, initial_indent=first, subsequent_indent=others)
        return f"{ruler}\n\n{lines}\n".replace("\n", newline)

    assert rewrite(document(PROSE), swapping, markdown=markdown).text == document(NEW)
    assert "The big dog ran to the big house by the big river." in swapping.texts


@both_formats
@pytest.mark.parametrize("between", [" ", "\n"])
def test_unwrapped_text_and_a_sentence_a_line_keep_their_shape(swapping, markdown, between):
    text = PROSE.replace(". ", f".{between}") + "\n\nIt is a big one.\n"
    assert rewrite(text, swapping, markdown=markdown).text == text.replace("big", "very large")


def test_in_a_wrapped_document_a_line_that_grows_is_wrapped(swapping):
    wrapped = "This line is forty characters long, and\nit goes on to the next one.\n\n"
    text = f"{wrapped}- It is a big dog in a big house.\n\n[^1]: It is a big dog in a big house.\n"
    assert rewrite(text, swapping).text == (
        f"{wrapped}- It is a very large dog in a very\n  large house.\n\n"
        "[^1]: It is a very large dog in a very\n    large house.\n"
    )


@pytest.mark.parametrize("ending", ["  \n", "\\\n", "<br>\n", "\n$$\nx = 1\n$$\n", "\n![a](b)\n"])
def test_hard_breaks_and_displayed_lines_stay(swapping, ending):
    text = f"It is a big dog that lives in the house\nby the river over there.{ending}It is big."
    assert rewrite(text, swapping).text == (
        "It is a very large dog that lives in\n"
        f"the house by the river over there.{ending}It is very large."
    )


@both_formats
@pytest.mark.parametrize("word", ["1.", "-", "+", "#", ">", "2)", "==="])
def test_no_wrapped_line_opens_a_block(serving, markdown, word):
    text = f"The dog {word} that lives in the old house\nby the river is ours.\n"
    full = "x" * (text.index("\n") - 4)
    rewritten = rewrite(text, serving(lambda _: f"{full} dog {word} is ours."), markdown=markdown)
    assert rewritten.text == f"{full}\ndog {word} is ours.\n"


def test_no_line_breaks_inside_code_or_a_link_target(swapping):
    text = 'The big dog has `a b c d` and a [b](c\n"d e f") in it, and `g h i j k l m n`.\n'
    assert rewrite(text, swapping).text == (
        'The very large dog has `a b c d` and a\n[b](c\n"d e f") in it, and `g h i j k l m n`.\n'
    )


PLAIN = """\
Is this a bigg heading?
=======================

THIS IS A BIGG HEADING.

2. The Rights of a Bigg Reader.

A bigg heading
It has a big *star and a_b. It cites a big book.[12] It is big.

    This is a bigg block.
\tThis is a bigg block.

Run it in a big way:
    make a bigg thing now.

  • It is a big bullet.
      (a) It is a big point.
  • A bigg label

> This is a bigg reply.

name\tThis is a bigg cell.
"""


def test_plain_text_keeps_its_headings_bullets_and_indented_blocks(serving):
    serve = serving(lambda text: text.replace("big", "huge").replace("BIG", "HUGE"))
    rewritten = rewrite(PLAIN.replace("bigg", "big"), serve, markdown=False)
    assert rewritten.text == PLAIN.replace("big", "huge").replace("hugeg", "big")
    assert serve.texts[:2] == ["It has a big *star and a_b.", "It cites a big book."]
