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


def test_a_table_of_several_columns_is_refused(tmp_path):
    (tmp_path / "terms.csv").write_text("cache,\nbeam,a kind of search\n")
    with pytest.raises(InputError, match=r"terms\.csv, line 2: a glossary has one column"):
        read_terms(str(tmp_path / "terms.csv"))


@pytest.mark.parametrize(
    ("text", "terms", "protected"),
    [
        ("Beam\nSearch beats beam search.", ["beam search"], ["Beam Search", "beam search"]),
        ("The cats scatter at once.", ["cat"], None),
        ("We use C++ and .NET here.", ["c++", ".net"], ["C++", ".NET"]),
        ("It obeys Moore’s law today.", "moore's law", ["Moore’s law"]),
        ("It is a *neural* network now.", ["neural network"], ["neural", "network"]),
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
