"""Word patterns, which say what an output must or must not contain."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable, Sequence

from paracore.errors import InputError
from paracore.text import placeholders
from paracore.text.tokens import CLITIC, STRAIGHT_QUOTES

_WORD = re.compile(rf"[^\W_]+(?:['-][^\W_]+)*|[{placeholders.PLAIN}]")
_POSSESSIVE = re.compile(r"'s$", re.IGNORECASE)
_END = re.compile(r"\$(?! ?\.?\d)")  # Before a number, `$` is a dollar sign and not the end.
_PRICE = re.compile(r"[^*]*\d\$[^*]*")  # A `$` after a number is a price if there is no `*`.
_OUTER_MARKS = "\"',;:!?()[]"

Run = tuple[str, ...]


def words_in(text: str) -> list[str]:
    """Returns runs of letters and digits, with inner hyphens and apostrophes but no final 's."""
    plain = unicodedata.normalize("NFC", text).translate(STRAIGHT_QUOTES)
    return [_POSSESSIVE.sub("", word) for word in _WORD.findall(plain)]


def _typed(chunk: str) -> str:
    chunk = chunk.translate(STRAIGHT_QUOTES)
    if not CLITIC.fullmatch("x" + chunk, 1):
        chunk = chunk.strip(_OUTER_MARKS)
    return chunk if chunk.count(".") > 1 else chunk.rstrip(".")


def _lowered(words: Iterable[str]) -> Run:
    return tuple(word.lower() for word in words)


@dataclasses.dataclass(frozen=True)
class Pattern:
    """Runs of adjacent words, in order, with any words between one run and the next."""

    runs: tuple[Run, ...]
    opens: bool = False  # Whether the first run must open the text.
    closes: bool = False  # Whether the last run must end the text.
    # The runs as the user spelt them, with such words as U.S. and $5 whole. Matching ignores it.
    typed: tuple[Run, ...] = dataclasses.field(default=(), compare=False)

    @classmethod
    def read(cls, text: str) -> "Pattern":
        """Parses a pattern: `*` is any words, `$` the end, and a bare phrase matches anywhere."""
        body, *after_end = [text] if _PRICE.fullmatch(text) else _END.split(text)
        if len(after_end) > 1 or re.search(r"[\w*]", "".join(after_end)):
            raise InputError(f"in the pattern {text!r}, $ must come last")
        parts = body.split("*")
        opens = bool(words_in(parts[0])) and (len(parts) > 1 or bool(after_end))
        pattern = cls.of_parts(parts, opens, bool(after_end and words_in(parts[-1])))
        if not pattern.runs:
            raise InputError(f"the pattern {text!r} has no words")
        return pattern

    @classmethod
    def of_parts(cls, parts: Iterable[str], opens: bool = False, closes: bool = False) -> "Pattern":
        """Builds a pattern from the text of each run."""
        kept = list(filter(words_in, parts))
        typed = (tuple(_typed(chunk) for chunk in part.split() if words_in(chunk)) for part in kept)
        return cls(tuple(tuple(words_in(part)) for part in kept), opens, closes, tuple(typed))

    def as_typed(self) -> "Pattern":
        """Returns the pattern as the user spelt it, for a model to read and not for matching."""
        return dataclasses.replace(self, runs=self.typed or self.runs)

    def __str__(self) -> str:
        body = " * ".join(" ".join(run) for run in self.runs)
        if len(self.runs) == 1 and not self.opens and not self.closes:
            return body
        return ("" if self.opens else "* ") + body + (" $" if self.closes else " *")

    @property
    def words(self) -> list[str]:
        return [word for run in self.runs for word in run]

    def phrases(self) -> list["Pattern"]:
        """Returns each run as an unanchored pattern. An excluded pattern forbids all of these."""
        typed = self.typed or self.runs
        return [Pattern((run,), typed=(own,)) for run, own in zip(self.runs, typed, strict=True)]

    def matches(self, words: Sequence[str]) -> bool:
        """Tells whether `words`, as `words_in` returns them, match the pattern, ignoring case."""
        return self.starts(words) is not None

    def starts(self, words: Sequence[str]) -> list[int] | None:
        """Returns where each run starts in the first match with `words`, if there is one."""
        text, start, found = _lowered(words), 0, []
        for index, run in enumerate(map(_lowered, self.runs)):
            last = len(text) - len(run)
            if self.closes and index == len(self.runs) - 1:
                start = max(start, last)
            if self.opens and index == 0:
                last = min(last, 0)
            places = (i for i in range(start, last + 1) if text[i : i + len(run)] == run)
            if (place := next(places, None)) is None:
                return None
            found.append(place)
            start = place + len(run)
        return found


def find_whole(span: str, text: str, flags: int = 0) -> list[tuple[int, int]]:
    """Returns the offsets of `span` other than as part of a longer word, even where two overlap."""
    before = r"(?<![^\W_])" if span[:1].isalnum() else ""
    after = r"(?![^\W_])" if span[-1:].isalnum() else ""
    pattern = f"{before}(?=({re.escape(span)}){after})"
    return [match.span(1) for match in re.finditer(pattern, text, flags)] if span else []


def count_whole(span: str, text: str) -> int:
    return len(find_whole(span, text))


def _surroundings(span: str, text: str) -> list[bool]:
    """Tells for each whole occurrence whether a hyphen or apostrophe joins it to a word."""
    return [
        bool(re.search(r"\w[-'’]$", text[max(start - 2, 0) : start]))
        or bool(re.match(r"[-'’]\w", text[end:]))
        for start, end in find_whole(span, text)
    ]


def is_kept(span: str, source: str, output: str) -> bool:
    """Tells whether each occurrence of `span` comes back, with nothing newly attached to it.

    An occurrence in another case, as at the start of a sentence, cannot stand in for a lost one.
    """
    lowered = (text.lower() for text in (span, source, output))
    for own, before, after in ((span, source, output), lowered):
        old, new = _surroundings(own, before), _surroundings(own, after)
        if len(new) < len(old) or sum(new) > sum(old):
            return False
    return True
