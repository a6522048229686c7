import collections
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from paracore.errors import InputError
from paracore.types import Result
from sowreap.rewriting.changes import Change
from sowreap.rewriting.document import rewrite

ROOT = Path(__file__).parents[3]

# Every "big" must change, and every "bigg" must stay.
EVERYTHING = """\
---
title: This is a bigg title.
---

# This is a bigg heading.

This is a bigg heading too.
---

It is a big house.  It has a [big garden](bigg.md "A bigg title") and ``a bigg span``.[^n]

> This is a bigg quotation.

"It is a bigg house. It has a bigg door." They like the big door.

- [ ] **A bigg heading comes first.** It has a big list.
- A bigg label
  1. `bigg`: It has a big item, as $a bigg b$ shows [@bigg, p. 3].

```sh
This is a bigg comment.
```

    This is a bigg block.

$$
This is a bigg formula.
$$

<div>
This is a bigg element.
</div>

| This is a bigg header. | b |
|---|---|
| A bigg cell | It is a big \\| wide cell. |

See the [bigg label] and the [big text][bigg label] at <https://bigg.org>.

It shows ![a bigg image](a.png) and <code>a bigg tag</code> in a big way.

!!! note "This is a bigg title."
    It is a big note.

:::tip This is a bigg title.
It is a big tip.
:::

{% highlight sh %}

This is a bigg comment.

{% endhighlight %}

[^n]: It is a big note.

[bigg label]: https://example.org/bigg
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_only_prose_changes(swapping, newline, bom):
    marked = bom + EVERYTHING.replace("\n", newline)
    rewritten = rewrite(marked.replace("bigg", "big"), swapping)
    assert rewritten.text == re.sub(r"big\b", "very large", marked).replace("bigg", "big")
    assert rewritten.changes[0] == Change(
        10, "It is a big house.", "It is a very large house.", 0.875
    )
    assert (len(rewritten.changes), rewritten.stayed) == (11, 0)


def test_toml_front_matter_stays(swapping):
    text = "+++\n# It is a big site.\n\nabout = 1 # It is a big site.\n+++\n\nIt is a big page.\n"
    assert rewrite(text, swapping).text == text.replace("big page", "very large page")


@pytest.mark.parametrize(
    ("source", "asked"),
    [
        ("It is *very* **big** [here](a.md).", ["It is <i>very</i> <b>big</b> <a>here</a>."]),
        ("See [one](a) and [two](b).", ["See <a>one</a> and <u>two</u>."]),
        ("**Bold** words come *last.*", ["<b>Bold</b> words come <i>last.</i>"]),
        ("*It is all stressed. So is this.*", ["It is all stressed.", "So is this."]),
        ("**Note:** It is a label.", ["It is a label."]),
        ("It is so.[^1] It is true. [@a] So is it[^2].", ["It is so.", "It is true.", "So is it."]),
        ("As [3] and [4] say, $x$ is `y`.", ["As {ref} and {ref2} say, {formula} is `y`."]),
        ("It costs $5 or $10 now.", ["It costs $5 or $10 now."]),
        ("AT&amp;T has a\\_b and ``a`b``.", ["{word} has {word2} and {code}."]),
        ("Go to https://a.org/_b_/c now.", ["Go to {link} now."]),
        ("It has {code} and `` a ``.", ["It has {field} and {code2}."]),
        (
            "[a](1) [b](2) [c](3) [d](4) [*e*](5).",
            ["<a>a</a> <u>b</u> <em>c</em> <q>d</q> {phrase}."],
        ),
    ],
)
def test_markup_goes_out_as_stand_ins_and_comes_back(serving, source, asked):
    serve = serving(lambda text: f"Yes, {text}")
    rewritten = rewrite(source, serve)
    assert serve.texts == asked
    assert len(rewritten.changes) == len(asked)
    assert rewritten.text.replace("Yes, ", "") == source


def test_markup_moves_with_its_words(serving):
    serve = serving(lambda _: "<u>Two</u> follows {note} <a>the first</a>.")
    rewritten = rewrite("Read [one](a.md)[^1] before [two][b][^2].\n\n[b]: b.md\n", serve)
    assert rewritten.text == "[Two][b] follows[^1] [the first](a.md)[^2].\n\n[b]: b.md\n"


@pytest.mark.parametrize(
    "output",
    [
        "It has <i>one</i> thing.",
        "It has `x` and `x` in <i>one</i> thing.",
        "It has `x` in <i> one </i> thing.",
        "It has `x` in <i>one</i> * thing.",
        "It has `x` in <i>one</i> &amp; thing.",
        "1. It has `x` in <i>one</i> thing.",
        "- It has `x` in <i>one</i> thing.",
    ],
)
def test_a_paraphrase_that_damages_or_makes_syntax_is_dropped_alone(serving, output):
    serve = serving(lambda text: output if "`" in text else text.replace("big", "huge"))
    text = "It is a big one.\n\nIt holds `x` in *one* thing. It is a big one.\n"
    rewritten = rewrite(text, serve)
    assert rewritten.text == text.replace("big", "huge")
    assert [(s.line, "markup" in s.reason) for s in rewritten.unchanged] == [(3, True)]


@pytest.mark.parametrize(
    "text", ["It is *a big one. It is* a big one.", "He said &quot;a big one&quot; to me."]
)
def test_a_sentence_with_tangled_markup_stays_and_is_counted(swapping, text):
    rewritten = rewrite(text, swapping)
    assert (rewritten.text, swapping.texts) == (text, [])
    assert rewritten.stayed == text.count(".")


def test_a_request_that_fails_leaves_its_sentence():
    def serve(requests):
        return [Result(id=r.id, source=r.text, error="too long") for r in requests]

    rewritten = rewrite("It is a big one.\n", serve)
    assert rewritten.text == "It is a big one.\n"
    assert [sentence.reason for sentence in rewritten.unchanged] == ["too long"]


@pytest.mark.parametrize("fence", ["---", "+++"])
def test_front_matter_stays_below_a_blank_line(swapping, fence):
    front = f"\n{fence}\ntitle: It is a big page.\n\ndraft: true\n{fence}\n\n"
    assert rewrite(f"{front}It is a big one.", swapping).text == f"{front}It is a very large one."


def test_controls_are_checked_once_and_passed_on(swapping):
    rewrite("It is a big one.", swapping, strength="light", min_quality=0.8)
    assert [(r.strength, r.min_quality) for r in swapping.requests] == [("light", 0.8)]
    with pytest.raises(InputError, match="strength"):
        rewrite("", swapping, strength="wild")
    with pytest.raises(InputError, match="not as bytes"):
        rewrite(b"It is a big one.", swapping)


def test_the_bar_is_higher_than_for_a_paraphrase_unless_one_is_given(swapping):
    rewrite("It is a big one.", swapping)
    rewrite("It is a big one.", swapping, min_quality=0.0)
    assert [request.min_quality for request in swapping.requests] == [0.7, 0.0]


def _rendered(text):
    """Returns what a stock parser makes of a document: its blocks, and its tags and code."""
    html = MarkdownIt("commonmark").enable("table").render(text)
    blocks = re.findall(r"<h\d>.*|<pre>(?s:.*?)</pre>|</?(?:p|li|[uo]l|t[dhr]|table)\b", html)
    return blocks, collections.Counter(re.findall(r"<code>[^<]*|<[^>]*>", html))


@pytest.mark.parametrize(
    "path", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda path: path.name
)
def test_our_own_documents_keep_their_structure(moving, path):
    text = path.read_text()
    rewritten = rewrite(text, moving)
    assert _rendered(rewritten.text) == _rendered(text)
    assert rewritten.text.count("Zork") == len(rewritten.changes) > 10 * rewritten.stayed
