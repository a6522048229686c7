import gzip
import logging
import os
import re
from pathlib import Path

import pytest

from paracore.errors import InputError
from sowreap.rewriting import command

TEXT = (
    "# Café\r\n\r\nThe café is a big one. It is not new.\r\n\r\n<!--\r\n\r\nIt is big.\r\n\r\n-->"
)
NEW = TEXT.replace("a big", "a very large")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.md").write_bytes(TEXT.encode())


def run(serve, name="in.md", **flags):
    command.run(command.Flags(name, **flags), serve, lambda: {"seed": 0})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_output_has_the_encoding_of_the_input(swapping, encoding, capfdbinary):
    Path("in.md").write_bytes(TEXT.encode(encoding))
    run(swapping, output="out.md.gz")
    run(swapping)
    assert gzip.decompress(Path("out.md.gz").read_bytes()) == NEW.encode(encoding)
    assert capfdbinary.readouterr().out == NEW.encode(encoding)
    assert sorted(os.listdir()) == ["in.md", "out.md.gz"]


def test_a_paraphrase_that_the_encoding_lacks_is_dropped(serving):
    Path("in.md").write_bytes(TEXT.encode("cp1252"))
    run(serving(lambda _: "It is in Łódź."), output="out.md")
    assert Path("out.md").read_bytes() == Path("in.md").read_bytes()


def test_it_says_how_many_sentences_changed(swapping, caplog, monkeypatch):
    monkeypatch.setattr(command, "log", logging.getLogger("rewriting test"))
    caplog.set_level(logging.INFO)
    run(swapping, output="out.md")
    assert caplog.messages[-1] == "1 of 2 sentences changed, and 1 stayed"


@pytest.mark.parametrize("text", ["", "# Only a heading\n"])
def test_a_document_without_prose_is_copied(swapping, text):
    Path("in.md").write_text(text)
    run(swapping, output="out.md", diff="diff.html")
    assert Path("out.md").read_text() == text


@pytest.mark.parametrize(
    ("name", "form", "count"),
    [("a.MD", "auto", 2), ("a.txt", "auto", 3), ("a.rst", "markdown", 2), ("a.md", "text", 3)],
)
def test_the_extension_or_the_flag_picks_the_format(swapping, name, form, count):
    Path(name).write_bytes(TEXT.encode())
    run(swapping, name, input_format=form)
    assert len(swapping.requests) == count


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"name": "paper.tex"}, "--input_format"),
        ({"name": "none.md"}, "cannot read none.md"),
        ({"output": "link.md"}, "--output would overwrite the input"),
        ({"diff": "./in.md"}, "--diff would overwrite the input"),
        ({"output": "out.md", "diff": "./out.md"}, "--diff would overwrite the output"),
        ({"output": "terms.txt", "glossary": "terms.txt"}, "--output would overwrite the glossary"),
        ({"diff": "terms.txt", "glossary": "terms.txt"}, "--diff would overwrite the glossary"),
        ({"diff": "none/diff.html"}, "does not exist"),
        ({"output": "out.docx"}, "would not be a .docx file"),
        ({"min_quality": 2.0}, "min_quality"),
    ],
)
def test_bad_flags_are_refused_before_any_work(swapping, flags, message):
    Path("terms.txt").write_text("café\n")
    Path("link.md").symlink_to("in.md")
    with pytest.raises(InputError, match=message):
        run(swapping, **flags)
    assert not swapping.requests
    assert sorted(os.listdir()) == ["in.md", "link.md", "terms.txt"]


@pytest.mark.parametrize(
    ("saved", "named"), [("utf-16-be", None), ("utf-16-be", "UTF-16"), ("utf-16-le", "utf-16-le")]
)
def test_the_byte_order_and_its_mark_are_kept(swapping, saved, named):
    Path("in.md").write_bytes(f"\ufeff{TEXT}".encode(saved))
    run(swapping, output="out.md", encoding=named)
    assert Path("out.md").read_bytes() == f"\ufeff{NEW}".encode(saved)


def test_a_killed_job_resumes_unless_its_flags_differ(swapping, monkeypatch):
    def dying(requests):
        if swapping.requests:
            raise KeyboardInterrupt
        return swapping(requests)

    monkeypatch.setattr("paracore.runtime.batching.CHUNK", 1)
    with pytest.raises(KeyboardInterrupt):
        run(dying, output="out.md")
    with pytest.raises(InputError, match="other input, flags or models"):
        run(swapping, output="out.md", strength="strong")
    run(swapping, output="out.md")
    assert swapping.texts == ["The café is a big one.", "It is not new."]
    assert Path("out.md").read_bytes() == NEW.encode()


def test_the_diff_marks_words_and_keeps_text_as_text(swapping):
    Path("<u>.txt").write_text(
        "\nIt is a big <script>x</script> tag.\nIt has an <img src=x> tag.\n"
    )
    run(swapping, "<u>.txt", diff="diff.html")
    page = Path("diff.html").read_text()
    assert "Line 2, quality 0.88" in page
    assert "It is a <del>big</del> &lt;script&gt;" in page
    assert "It is a <ins>very large</ins> &lt;script&gt;" in page
    assert re.search("Line 3: no trustworthy.*It has an &lt;img src=x&gt; tag", page)
    assert not re.search("<(script|img|u)\\b", page)
