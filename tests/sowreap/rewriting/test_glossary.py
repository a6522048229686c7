import pytest

from paracore.errors import InputError
from sowreap.rewriting.document import rewrite
from sowreap.rewriting.glossary import read_terms


@pytest.mark.parametrize("name", ["terms.txt", "terms.csv"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_terms_are_read_as_people_save_them(tmp_path, name, encoding):
    saved = 'café au lait \r\n\r\n"Acme, Inc."\r\n"the ""X"" factor"\r\n'
    (tmp_path / name).write_bytes(saved.encode(encoding))
    assert read_terms(str(tmp_path / name)) == ["café au lait", "Acme, Inc.", 'the "X" factor']


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.csv", "cache;\nbeam search;\n"),
        ("terms.csv", "sep=;\ncache\nbeam search\n"),
        ("terms.tsv", "cache\t\nbeam search\t\n"),
        ("terms.md", "- cache\n* beam search\n"),
        ("terms.txt", "1. cache\n•\tbeam search\n"),
    ],
)
def test_delimiters_and_bullets_are_no_part_of_a_term(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert read_terms(str(tmp_path / name)) == ["cache", "beam search"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("terms.csv", "cache,\nbeam,a search\n", "terms.csv, line 2: a glossary has one column"),
        ("terms.csv", "cache;\nbeam;a search\n", "line 2: a glossary has one column"),
        ("terms.txt", "cache\nbeam\ta search\n", "line 2: a glossary has one column"),
        ("terms.json", '["cache"]', "save the glossary as text"),
        ("terms.txt", "\n", "terms.txt is empty"),
    ],
)
def test_a_file_that_would_protect_nothing_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_terms(str(tmp_path / name))


def test_a_glossary_that_matches_nowhere_gets_a_warning(swapping, caplog):
    rewrite("It is a dog.", swapping, glossary=["dog", "cat"])
    assert "no term" not in caplog.text
    rewrite("It is a dog.", swapping, glossary=["dog, cat"])
    assert "no term of the glossary, such as 'dog, cat'" in caplog.text


@pytest.mark.parametrize(
    ("text", "terms", "protected"),
    [
        ("Beam\nSearch beats beam search.", ["beam search"], ["Beam Search", "beam search"]),
        ("The cats scatter at once.", ["cat"], None),
        ("We use C++ and .NET here.", ["c++", ".net"], ["C++", ".NET"]),
        ("It obeys Moore’s law today.", "moore's law", ["Moore’s law"]),
        ("It is a *neural* network now.", ["neural network"], ["neural", "network"]),
        ("We had a café au lait.", ["cafe\u0301 au lait"], ["café au lait"]),
        ("We had a cafe\u0301 au lait.", ["café au lait"], ["cafe\u0301 au lait"]),
        ("It has [one](x) and $y$ too.", ["a", "formula"], None),
    ],
)
def test_terms_are_protected_as_they_are_written(swapping, text, terms, protected):
    rewrite(text, swapping, glossary=terms)
    assert [request.protect for request in swapping.requests] == [protected]


def test_a_path_is_read_and_other_values_are_refused(swapping, tmp_path):
    (tmp_path / "terms.txt").write_text("dog\n")
    rewrite("It is a dog.", swapping, glossary=tmp_path / "terms.txt")
    assert swapping.requests[0].protect == ["dog"]
    with pytest.raises(InputError, match="must be a string, not 3"):
        rewrite("It is a dog.", swapping, glossary=["dog", 3])
