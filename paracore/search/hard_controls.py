"""The hard controls: those that the search itself enforces."""

import dataclasses
import re

from paracore.text.patterns import Pattern, words_in
from paracore.text.placeholders import Masked

_DETACHED = re.compile(r" (?=(?:n't|'s|'re|'ve|'ll|'d|'m)\b)", re.I)  # As in tokenised text.


@dataclasses.dataclass(frozen=True)
class HardControls:
    length: tuple[int, int] | None = None  # The fewest and the most words.
    include: tuple[Pattern, ...] = ()
    exclude: tuple[Pattern, ...] = ()  # The banned phrases, each a single run of words.
    protect: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.length or self.include or self.exclude or self.protect)

    def forces_change(self, source: str) -> bool:
        """Tells whether the source as it stands has the wrong length or the wrong words."""
        words, count = words_in(source), len(source.split())
        fewest, most = self.length or (count, count)
        return (
            not fewest <= count <= most
            or not all(pattern.matches(words) for pattern in self.include)
            or any(phrase.matches(words) for phrase in self.exclude)
        )

    def new_words(self, source: str) -> list[str]:
        """Returns the required words that `source` lacks."""
        known = {word.lower() for word in words_in(source)}
        return [w for pattern in self.include for w in pattern.words if w.lower() not in known]

    def required_words(self) -> set[str]:
        """Returns the required words, in lower case."""
        return {word.lower() for pattern in self.include for word in pattern.words}

    def named_words(self) -> set[str]:
        """Returns the words that are required or banned, in lower case."""
        return {word.lower() for p in (*self.include, *self.exclude) for word in p.words}

    def in_model_terms(self, written: str, masked: Masked) -> "HardControls":
        """Returns these controls for the sentence as a model reads it; the user typed `written`.

        Words become their placeholders, and protected spans become required phrases. The length
        loses what the user's text counts and the model's does not, such as detached punctuation.
        """

        def translated(text: str) -> str:
            for mark, original in masked.originals.items():
                before = r"(?<!\w)" if original[0].isalnum() else ""
                after = r"(?!\w)" if original[-1].isalnum() else ""
                text = re.sub(before + re.escape(original) + after, mark, text, flags=re.I)
            return _DETACHED.sub("", text)

        def pattern(old: Pattern) -> Pattern:
            parts = (translated(" ".join(run)) for run in old.as_typed().runs)
            return Pattern.of_parts(parts, old.opens, old.closes)

        visible = words_in(masked.sentence.text)
        spans = [Pattern.of_parts([translated(span)]) for span in self.protect if span in written]
        spans = [phrase for phrase in spans if phrase.matches(visible)]
        length, extra = self.length, len(written.split()) - len(masked.sentence.text.split())
        return HardControls(
            (max(length[0] - extra, 1), max(length[1] - extra, 1)) if length else None,
            tuple(p for p in (*map(pattern, self.include), *spans) if p.runs),
            tuple(p for p in map(pattern, self.exclude) if p.runs),
        )
