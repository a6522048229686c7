"""Reads the terms that must not be reworded, and finds them in a sentence."""

import collections
import csv
import os
import re
from collections.abc import Iterable

from paracore.errors import InputError
from paracore.io.lines import read_lines
from paracore.runtime import files
from paracore.text.tokens import STRAIGHT_QUOTES

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_WORD = re.compile(r"[^\W_]+")

Terms = str | os.PathLike[str] | Iterable[str]


def read_terms(path: str) -> list[str]:
    """Reads a term from each line of a text file, or from each row of a one-column table."""
    delimiter, terms = _DELIMITERS.get(files.extension(path)), []
    for number, line in read_lines(path):
        if delimiter:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        elif quoted := _QUOTED.fullmatch(line.strip()):
            cells = [quoted[1].replace('""', '"')]
        else:
            cells = [line]
        found = [cell.strip() for cell in cells if cell.strip()]
        if len(found) > 1:
            raise InputError(
                f"{path}, line {number}: a glossary has one column, but this row has {len(found)}; "
                "keep only the terms, and put quotes around one that has a comma"
            )
        terms += found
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
        for term in self.terms:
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
