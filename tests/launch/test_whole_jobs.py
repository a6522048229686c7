"""`augment` and `rewrite` with the shipped models. Their formats are tested with stand-ins."""

import csv

import pytest

pytestmark = pytest.mark.usefixtures("few_shapes")

ROWS = [
    {"text": "How do I change the address on my account?", "intent": "address"},
    {"text": "I need to know when my parcel will arrive.", "intent": "parcel"},
]
DOCUMENT = (
    "# Before you begin\n\n"
    "You should read [the short guide](a.md) before you\nrun `make` on a new machine.\n\n"
    "```sh\nWe stayed at home because it rained.\n```\n"
)


def test_a_table_gains_rows_and_python_gives_the_same(verb, paraphraser, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("text;intent\n" + "".join(f"{r['text']};{r['intent']}\n" for r in ROWS))
    verb("augment", f"--input={source}", f"--output={output}", "--num=2")
    rows = list(csv.DictReader(output.read_text().splitlines(), delimiter=";"))
    assert [row["text"] for row in rows[:2]] == [row["text"] for row in ROWS]
    assert {(r["origin"], r["intent"]) for r in rows[2:]} == {("1", "address"), ("2", "parcel")}
    assert [row["text"] for row in paraphraser.augment(ROWS, num=2)] == [r["text"] for r in rows]


def test_a_slot_is_tagged_again(verb, tmp_path):
    source, output = tmp_path / "nlu.yml", tmp_path / "more.yml"
    example = "please reserve a table at [blue heron](place) for [tomorrow](date)"
    source.write_text(f"nlu:\n- intent: book\n  examples: |\n    - {example}\n")
    verb("augment", f"--input={source}", f"--output={output}", "--num=2")
    first, *added = output.read_text().splitlines()[3:]
    assert first.endswith(example) and added
    assert all("[blue heron](place)" in line and "[tomorrow](date)" in line for line in added)


def test_a_document_is_reworded_around_its_markup(verb, paraphraser, tmp_path):
    (tmp_path / "in.md").write_text(DOCUMENT)
    (tmp_path / "terms.txt").write_text("new machine\n")
    printed = verb("rewrite", f"--input={tmp_path}/in.md", f"--glossary={tmp_path}/terms.txt")
    heading, prose, code = printed.split("\n\n")
    assert (heading, code) == tuple(DOCUMENT.split("\n\n")[::2]) and prose not in DOCUMENT
    assert all(kept in " ".join(prose.split()) for kept in ("](a.md)", "`make`", "new machine"))
    assert paraphraser.rewrite(DOCUMENT, glossary=["new machine"]).text == printed
