"""Reads the terms that must not be reworded, and finds them in a sentence."""

import collections
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator

from paracore.errors import InputError
from paracore.io.lines import TextFile
from paracore.io.paths import Kind, kind_of
from paracore.io.tables import Table
from paracore.runtime import files
from paracore.text.tokens import STRAIGHT_QUOTES

_BULLET = re.compile(r"^(?:[-*+•–]|\d{1,3}[.)])(?:\s+|$)")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_WORD = re.compile(r"[^\W_]+")

Terms = str | os.PathLike[str] | Iterable[str]


def _cells(path: str) -> Iterator[tuple[int, list[str]]]:
    """Yields each line's number and its cells. In a text file, only a tab parts them."""
    file, extension = TextFile(path), files.extension(path)
    if extension in (".csv", ".tsv"):
        yield from ((row.line, row.cells) for row in Table(file).rows())
    elif kind_of(path) in (Kind.PLAIN, Kind.MARKDOWN):
        yield from ((number, line.split("\t")) for number, line in file.lines())
    else:
        raise InputError(f"{path} is a {extension} file; save the glossary as text, a term a line")


def _term(cell: str) -> str:
    """Drops the bullet of a typed list, or the quotes that a spreadsheet adds."""
    text = _BULLET.sub("", cell.strip())
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].replace('""', '"') if quoted else text


def read_terms(path: str) -> list[str]:
    """Reads a term from each line of a text file, or from each row of a one-column table."""
    terms = []
    for number, cells in _cells(path):
        found = list(filter(None, map(_term, cells)))
        if len(found) > 1:
            raise InputError(
                f"{path}, line {number}: a glossary has one column, but this row has {len(found)}; "
                "keep only the terms; in CSV, put quotes around one that has a comma"
            )
        terms += found
    if not terms:
        raise InputError(f"the glossary {path} is empty")
    return terms


def _listed(terms: Terms) -> list[str]:
    if isinstance(terms, os.PathLike):
        return read_terms(os.fspath(terms))
    listed = list(terms) if isinstance(terms, Iterable) and not isinstance(terms, str) else [terms]
    for term in listed:
        if not isinstance(term, str):
            raise InputError(f"a term of the glossary must be a string, not {term!r}")
    return listed


def _pattern(term: str) -> str:
    words = map(re.escape, term.translate(STRAIGHT_QUOTES).split())
    return r"(?<![^\W_])" + r"[\s\0]+".join(words) + r"(?![^\W_])"


class Glossary:
    """Terms that match as whole words, in any case. A string is one term, and a `Path` a file."""

    def __init__(self, terms: Terms = ()):
        self.terms = sorted({term.strip() for term in _listed(terms) if _WORD.search(term)})
        self._by_first_word = collections.defaultdict(list)
        # An accent may be a character of its own, as macOS and PDFs often have it.
        spellings = {unicodedata.normalize(f, term) for term in self.terms for f in ("NFC", "NFD")}
        for term in sorted({*self.terms, *spellings}):
            self._by_first_word[_WORD.findall(term.lower())[0]].append(term)

    def found_in(self, pieces: list[str]) -> list[str]:
        """Returns the terms as they are written in a sentence, which markup cuts into `pieces`.

        A term that the markup cuts is returned in parts.
        """
        text = "\0".join(pieces)
        straight, found = text.translate(STRAIGHT_QUOTES), []
        for word in dict.fromkeys(_WORD.findall(text.lower())):
            for term in self._by_first_word.get(word, ()):
                for match in re.finditer(_pattern(term), straight, re.IGNORECASE):
                    found += text[match.start() : match.end()].split("\0")
        return list(dict.fromkeys(part.strip() for part in found if part.strip()))
