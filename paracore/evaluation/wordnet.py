"""Synonyms from WordNet's database files, such as Debian's `wordnet-base` installs."""

import collections
import re
from pathlib import Path

from paracore.errors import InputError
from paracore.io.lines import read_lines

Synonyms = dict[str, set[str]]

_USUAL_FOLDER = Path("/usr/share/wordnet")
_FILES = ("data.noun", "data.verb", "data.adj", "data.adv")


def read_synonyms(folder: str | None) -> Synonyms:
    """Returns lower-cased one-word synonyms from `folder`, or else from Debian's copy, if any."""
    synonyms: Synonyms = collections.defaultdict(set)
    if folder == "none" or (folder is None and not _USUAL_FOLDER.is_dir()):
        return {}
    for path in (Path(folder or _USUAL_FOLDER) / name for name in _FILES):
        for number, line in read_lines(path):
            if not line[:1].isdigit():  # The line is part of the licence.
                continue
            if not (match := re.match(r"\d+ \d+ \w ([0-9a-f]{2}) (.*)", line)):
                raise InputError(f"{path}, line {number}: not a WordNet synset")
            lemmas = match[2].lower().split()[: 2 * int(match[1], 16) : 2]
            words = {lemma.partition("(")[0] for lemma in lemmas if "_" not in lemma}
            for word in words:
                synonyms[word] |= words - {word}
    return dict(synonyms)
