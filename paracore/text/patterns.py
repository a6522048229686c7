"""Word patterns, which say what an output must or must not hold."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable, Sequence

from paracore.errors import InputError
from paracore.text import placeholders
from paracore.text.tokens import STRAIGHT_QUOTES

_WORD = re.compile(rf"[^\W_]+(?:['-][^\W_]+)*|[{placeholders.PLAIN}]")
_POSSESSIVE = re.compile(r"'s$", re.IGNORECASE)
_END = re.compile(r"(?<!\d)\$(?![\d.])")  # Beside a number, it is a dollar sign.

Run = tuple[str, ...]


def words_in(text: str) -> list[str]:
    """Runs of letters and digits, with inner hyphens and apostrophes, less a possessive ending."""
    plain = unicodedata.normalize("NFC", text).translate(STRAIGHT_QUOTES)
    return [_POSSESSIVE.sub("", word) for word in _WORD.findall(plain)]


def _lowered(words: Iterable[str]) -> Run:
    return tuple(word.lower() for word in words)


@dataclasses.dataclass(frozen=True)
class Pattern:
    """Runs of adjacent words, in order, with any words between one run and the next."""

    runs: tuple[Run, ...]
    opens: bool = False  # The first run opens the text.
    closes: bool = False  # The last run ends it.

    @classmethod
    def read(cls, text: str) -> "Pattern":
        """`*` is any words and `$` the end. With neither, the text is a phrase to find anywhere."""
        body, *after_end = _END.split(text)
        if len(after_end) > 1 or re.search(r"[\w*]", "".join(after_end)):
            raise InputError(f"in the pattern {text!r}, $ must come last")
        runs = [tuple(words_in(part)) for part in body.split("*")]
        if not any(runs):
            raise InputError(f"the pattern {text!r} has no words")
        opens = bool(runs[0]) and (len(runs) > 1 or bool(after_end))
        return cls(tuple(filter(None, runs)), opens, bool(after_end and runs[-1]))

    def __str__(self) -> str:
        body = " * ".join(" ".join(run) for run in self.runs)
        if len(self.runs) == 1 and not self.opens and not self.closes:
            return body
        return "* " * (not self.opens) + body + (" $" if self.closes else " *")

    @property
    def words(self) -> list[str]:
        return [word for run in self.runs for word in run]

    def phrases(self) -> list["Pattern"]:
        """Each run by itself, anywhere: what an excluded pattern forbids."""
        return [Pattern((run,)) for run in self.runs]

    def matches(self, words: Sequence[str]) -> bool:
        """Whether `words`, from `words_in`, fit in any case."""
        text, start = _lowered(words), 0
        for index, run in enumerate(map(_lowered, self.runs)):
            last = len(text) - len(run)
            if self.closes and index == len(self.runs) - 1:
                start = max(start, last)
            if self.opens and index == 0:
                last = min(last, 0)
            places = (i for i in range(start, last + 1) if text[i : i + len(run)] == run)
            if (place := next(places, None)) is None:
                return False
            start = place + len(run)
        return True
