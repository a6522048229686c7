"""Undoes and restores capitals and title case, which the models would mistake for names."""

import dataclasses
import re
from collections.abc import Callable

from paracore.text.tokens import VERBATIM

_WORD = re.compile(rf"({VERBATIM})|[^\W\d_]+(?:['’][^\W\d_]+)*")
_MINOR = frozenset(
    re.findall(r"\w+", "a an the and but or nor as at by for from in into of on to with vs")
)
_FEWEST_WORDS = 3


def _words(text: str) -> list[str]:
    return [match[0] for match in _WORD.finditer(text) if not match[1]]


def _respelt(text: str, spell: Callable[[str, bool], str]) -> str:
    """Replaces each word outside the verbatim spans with `spell(word, is_first)`."""
    first = next((match.start() for match in _WORD.finditer(text)), 0)
    return _WORD.sub(lambda m: m[0] if m[1] else spell(m[0], m.start() == first), text)


def _is_capitalised(word: str) -> bool:
    return word[0].isupper() and not any(map(str.isupper, word[1:]))


@dataclasses.dataclass(frozen=True)
class Casing:
    """How one sentence is cased. For ordinary text, both methods change nothing."""

    written: str

    @property
    def _is_upper(self) -> bool:
        words = _words(self.written)
        return len(words) >= _FEWEST_WORDS and all(map(str.isupper, words))

    @property
    def _is_title(self) -> bool:
        major = [word for word in _words(self.written) if word not in _MINOR]
        return len(major) > _FEWEST_WORDS and not any(map(str.islower, major))

    def undone(self) -> str:
        """Returns the sentence in ordinary case, with every character at its old offset."""
        is_upper = self._is_upper

        def spell(word: str, is_first: bool) -> str:
            if not (is_upper or _is_capitalised(word)) or len(word.lower()) != len(word):
                return word
            keeps_capital = is_first or bool(re.match("I(?!\\w)", word))
            return word[0] + word[1:].lower() if keeps_capital else word.lower()

        return _respelt(self.written, spell) if is_upper or self._is_title else self.written

    def redone(self, output: str) -> str:
        """Returns `output` in the case that the sentence was written in."""
        if self._is_upper:
            return _respelt(output, lambda word, _: word.upper())
        if not self._is_title:
            return output
        lowers_minor = not _MINOR.isdisjoint(_words(self.written)) or _MINOR.isdisjoint(
            word.lower() for word in _words(self.written)[1:]
        )

        def spell(word: str, is_first: bool) -> str:
            if lowers_minor and word.lower() in _MINOR and not is_first:
                return word.lower()
            return word[0].upper() + word[1:] if word.islower() else word

        return _respelt(output, spell)
