"""The hard controls: what every output must do, and whether a text does it."""

import dataclasses
import itertools
from collections.abc import Iterable

from paracore.text.patterns import Pattern, words_in
from paracore.text.placeholders import Masked
from paracore.text.tokens import STRAIGHT_QUOTES


@dataclasses.dataclass(frozen=True)
class Demands:
    length: tuple[int, int] | None = None  # The fewest and the most words.
    include: tuple[Pattern, ...] = ()
    exclude: tuple[Pattern, ...] = ()  # Phrases, each of one run.
    protect: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.length or self.include or self.exclude or self.protect)

    def held(self, text: str, source: str) -> dict[str, bool]:
        """For each control that is set, whether `text` obeys it."""
        words, (fewest, most) = words_in(text), self.length or (0, 0)
        verdicts = {
            "length": fewest <= len(text.split()) <= most,
            "include": all(pattern.matches(words) for pattern in self.include),
            "exclude": not any(phrase.matches(words) for phrase in self.exclude),
            "protect": all(
                _count(span, text) >= _count(span, source) and text.count(span) >= (span in source)
                for span in self.protect
            ),
        }
        return {name: verdict for name, verdict in verdicts.items() if getattr(self, name)}

    def changes(self, source: str) -> int:
        """Roughly how many of the source's words must come, go or move."""
        words, count = words_in(source), len(source.split())
        fewest, most = self.length or (count, count)
        moved = any(not pattern.matches(words) for pattern in self.include)
        banned = sum(phrase.matches(words) for phrase in self.exclude)
        return (
            (len(self.new_words(source)) or moved) + banned + max(fewest - count, count - most, 0)
        )

    def new_words(self, source: str) -> list[str]:
        """The required words that `source` lacks."""
        known = {word.lower() for word in words_in(source)}
        return [w for pattern in self.include for w in pattern.words if w.lower() not in known]

    def named_words(self) -> set[str]:
        """The words that are required or banned, in lower case."""
        return {word.lower() for p in (*self.include, *self.exclude) for word in p.words}

    def in_model_terms(self, written: str, masked: Masked) -> "Demands":
        """For the sentence as a model reads it, where `written` is how the user wrote it.

        Words become their placeholders, and protected spans become required phrases. The length
        loses what the user's text counts and the model's does not, such as detached punctuation.
        """
        visible = {word.lower() for word in words_in(masked.sentence.text)}
        marks = {
            word.lower(): mark
            for mark, original in masked.originals.items()
            for word in words_in(original)
            if word.lower() not in visible
        }

        def translated(run: Iterable[str]) -> tuple[str, ...]:
            words = (marks.get(word.lower(), word) for word in run)
            return tuple(
                word
                for same, group in itertools.groupby(words)
                for word in (words_in(same) if same in masked.originals else group)
            )

        def pattern(old: Pattern) -> Pattern:
            return dataclasses.replace(old, runs=tuple(filter(None, map(translated, old.runs))))

        spans = []
        for span in filter(written.__contains__, self.protect):
            for mark, original in masked.originals.items():
                span = span.replace(original, mark)
            phrase = Pattern((translated(words_in(span.translate(STRAIGHT_QUOTES))),))
            if phrase.words and phrase.matches(words_in(masked.sentence.text)):
                spans.append(phrase)
        extra = len(written.split()) - len(masked.sentence.text.split())
        return Demands(
            self.length and (max(self.length[0] - extra, 1), max(self.length[1] - extra, 1)),
            tuple(p for p in (*map(pattern, self.include), *spans) if p.runs),
            tuple(p for p in map(pattern, self.exclude) if p.runs),
        )


def _count(span: str, text: str) -> int:
    """How often `span` stands in `text` other than as part of a longer word."""
    starts = (i for i in range(len(text)) if text.startswith(span, i))
    return sum(
        not (span[0].isalnum() and text[:start][-1:].isalnum())
        and not (span[-1].isalnum() and text[start + len(span) :][:1].isalnum())
        for start in starts
    )
