"""Gives the stretches that an output shares with its source their own characters and spacing.

A model reads plain text in subwords, so it loses such details as a curly quote, a no-break space
or the stops of `p.m.`, even where it only copies.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from paracore.text.lexical import FUNCTION_WORDS
from paracore.text.tokens import ABBREVIATION, INVISIBLE, plain_form

_LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f])+"
_ATOM = re.compile(
    rf"(?<![\s{INVISIBLE}])([\s{INVISIBLE}]*+)"
    rf"((?:[^\W\d_]\.)+[^\W\d_]\b\.?|{ABBREVIATION}|{_LETTERS}(?:[{INVISIBLE}]{_LETTERS})*"
    rf"|\d+(?:[.,:]\d+)*|[^\s{INVISIBLE}])",
    re.IGNORECASE,
)


class _Atom(NamedTuple):
    """A run of letters, a number or one other character."""

    gap: str  # The spaces and invisible marks before it.
    text: str
    plain: str  # The text without the details that are restored, other than case.


def _atoms(text: str) -> list[_Atom]:
    atoms = []
    for match in _ATOM.finditer(text):
        plain = unicodedata.normalize("NFC", plain_form(match[2]))
        if plain in ("'", '"'):  # A quote that opens is not the same mark as one that closes.
            opens = not text[: match.start(2)][-1:].strip("([ \t\n")
            plain += "(" if opens else ")"
        atoms.append(
            _Atom(match[1], match[2], plain.replace(".", "") if plain[:1].isalpha() else plain)
        )
    return atoms


def _shared_runs(output: Sequence[_Atom], source: Sequence[_Atom]) -> Iterator[difflib.Match]:
    """Yields the runs that both have, wherever they stand, longest first and with no overlap."""
    ours, theirs = ([atom.plain.lower() for atom in atoms] for atoms in (output, source))
    while (run := difflib.SequenceMatcher(None, ours, theirs, False).find_longest_match()).size:
        yield run
        ours[run.a : run.a + run.size] = [" "] * run.size
        theirs[run.b : run.b + run.size] = [""] * run.size


def _is_respelt(atom: _Atom, original: _Atom, is_alone: bool) -> bool:
    """A first letter's case follows the word's place, and a lone mark may be there by chance."""
    if is_alone:
        return atom.plain == original.plain and atom.plain.isalpha()
    return atom.plain == original.plain or atom.plain[1:] != original.plain[1:]


def _is_another_word(atom: _Atom, before: str, originals: Sequence[_Atom]) -> bool:
    """Tells whether a word only looks like the source's, as `us` looks like `U.S.`"""
    is_common = atom.text in FUNCTION_WORDS and not before[-1:].isdigit()
    return atom.text.isalpha() and (is_common or any(atom.text == own.text for own in originals))


def restored(output: str, source: str) -> str:
    """Returns `output`, spelt and spaced as `source` is where they agree, but on one line."""
    atoms, originals = _atoms(output), _atoms(source)
    gaps, texts = [atom.gap for atom in atoms], [atom.text for atom in atoms]
    for start, source_start, size in _shared_runs(atoms, originals):
        for place, original in enumerate(originals[source_start : source_start + size], start):
            atom, before = atoms[place], atoms[place - 1].text if place else ""
            if place > start and not re.search("[\r\n]", original.gap):
                gaps[place] = original.gap
            if _is_respelt(atom, original, size == 1) and not _is_another_word(
                atom, before, originals
            ):
                # An abbreviation's stop also ends its sentence.
                is_last = texts[place + 1 :] == ["."] and not atom.text.endswith(".")
                texts[place] = original.text.removesuffix(".") if is_last else original.text
    return "".join(gap + text for gap, text in zip(gaps, texts, strict=True))
