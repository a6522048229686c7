"""Synonyms from WordNet's database files, such as Debian's `wordnet-base` installs."""

import collections
import dataclasses
import re
from pathlib import Path

from nltk.corpus.reader.wordnet import WordNetCorpusReader

from paracore.errors import InputError
from paracore.io.lines import read_lines

_PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}


@dataclasses.dataclass(frozen=True)
class _Part:
    """The words of one part of speech."""

    lemmas: dict[str, set[str]]  # The one-word lemmas of all of a lower-cased word's synsets.
    irregular: dict[str, list[str]]  # The base forms of each irregular form.
    endings: list[tuple[str, str]]  # Each regular ending, with that of the base form.

    def base_forms(self, word: str) -> list[str]:
        regular = [word.removesuffix(old) + new for old, new in self.endings if word.endswith(old)]
        return [word, *self.irregular.get(word, regular)]


@dataclasses.dataclass(frozen=True)
class Synonyms:
    parts: tuple[_Part, ...] = ()  # There are none without WordNet.

    def of(self, word: str) -> set[str]:
        """Returns the lower-cased synonyms of the word as it stands."""
        return {x.lower() for part in self.parts for x in part.lemmas.get(word, ())} - {word}

    def of_base_forms(self, word: str) -> set[str]:
        """Returns the lemmas that NLTK finds for a word, after its `morphy` step."""
        return {
            lemma
            for part in self.parts
            for form in part.base_forms(word)
            for lemma in part.lemmas.get(form, ())
        }


def _read_lemmas(path: Path) -> dict[str, set[str]]:
    lemmas: dict[str, set[str]] = collections.defaultdict(set)
    for number, line in read_lines(path):
        if not line[:1].isdigit():  # The line is part of the licence.
            continue
        if not (match := re.match(r"\d+ \d+ \w ([0-9a-f]{2}) (.*)", line)):
            raise InputError(f"{path}, line {number}: not a WordNet synset")
        names = match[2].split()[: 2 * int(match[1], 16) : 2]
        words = {name.partition("(")[0] for name in names if "_" not in name}
        for word in words:
            lemmas[word.lower()] |= words
    return dict(lemmas)


def read_synonyms(folder: str | None) -> Synonyms:
    """Reads only a folder that is named, so that no score depends on what a machine has."""
    if folder is None or folder == "none":
        return Synonyms()
    parts = []
    for name, letter in _PARTS_OF_SPEECH.items():
        lemmas = _read_lemmas(Path(folder) / f"data.{name}")
        rows = (line.split() for _, line in read_lines(Path(folder) / f"{name}.exc"))
        endings = WordNetCorpusReader.MORPHOLOGICAL_SUBSTITUTIONS[letter]
        parts.append(_Part(lemmas, {row[0]: row[1:] for row in rows if row}, endings))
    return Synonyms(tuple(parts))
