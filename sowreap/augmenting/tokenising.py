"""Learns how a tagged data set splits its text into tokens, and splits new text the same way."""

import collections
import re
from collections.abc import Iterable, Sequence

from paracore.text.tokens import STRAIGHT_QUOTES

_ENDING = r"(?:s|t|d|m|ll|re|ve)"  # What follows the apostrophe in a contraction.
_WORD = rf"'{_ENDING}\b|\w+(?:[-'.,:/]\w+)*"
# Two tokens that were a contraction or a possessive until a space took the apostrophe's place.
_PARTED = r"i m|(?:i|you|s?he|it|we|they|who|that) (?:d|ll|re|ve)|\w+n t|\w\w+ s"
_OPTIONAL_MARKS = frozenset(",.;:!?\"'()-–—…")  # Leaving these out changes no word.

# Each way to write a contraction has a pattern that shows it, and a substitution that gives it.
_CONTRACTIONS = {
    "don't": (rf"(?!\bn't)\b\w+'{_ENDING}\b", ("'", "'")),
    "do n't": (r" (?:n't|'s|'d|'m|'ll|'re|'ve)\b", (rf"(n't|'{_ENDING})$", r" \1")),
    "don 't": (rf" '{_ENDING}\b", ("'", " '")),
    "don ' t": (rf" ' {_ENDING}\b", ("'", " ' ")),
    "don t": (rf"\b(?:{_PARTED})(?!\S)", ("'", " ")),
    "dont": (r"\b(?:dont|doesnt|didnt|cant|isnt|whats|thats|im|ive)\b", ("'", "")),
}


def _is_mark(token: str) -> bool:
    return not any(map(str.isalnum, token))


class Tokenising:
    """The habits of one data set, which are learnt from its sentences' tokens and tags."""

    def __init__(self, sentences: Iterable[tuple[Sequence[str], Sequence[str]]]):
        self._apart = collections.Counter[str]()  # The marks that are tokens of their own.
        self._joined = collections.Counter[str]()  # The marks that open or close a word.
        self._is_lower_case, self._has_hyphens = True, False
        contractions = collections.Counter[str]()
        for tokens, tags in sentences:
            text = " ".join(tokens).translate(STRAIGHT_QUOTES)
            self._is_lower_case &= text == text.lower()
            self._has_hyphens |= bool(re.search(r"\w-\w", text))
            for name, (sign, _) in _CONTRACTIONS.items():
                contractions[name] += len(re.findall(sign, text.lower()))
            # A slot's own punctuation, as in a song's title, says nothing about the rest.
            for token, tag in zip(text.split(), tags, strict=False):
                if tag == "O":
                    self._count_marks(token)
        commonest, count = next(iter(contractions.most_common(1)), (None, 0))
        self._contraction = commonest if count else None

    def _count_marks(self, token: str) -> None:
        if _is_mark(token):
            self._apart.update(set(token))
        elif not re.fullmatch(rf"'{_ENDING}|(?:\w\.)+|(?:st|mrs?|dr)\.", token.lower()):
            self._joined.update(filter(_is_mark, (token[0], token[-1])))

    def gap_between(self, first: str, second: str) -> str:
        """Returns what a model should read between two tokens, so that it sees `i d` as `i'd`."""
        is_parted = re.fullmatch(_PARTED, f"{first.lower()} {second}")
        return "'" if is_parted and self._contraction == "don t" else " "

    def _word(self, word: str) -> list[str] | None:
        if self._is_lower_case:
            word = word.lower()
        if not self._has_hyphens:
            word = word.replace("-", " - " if self._apart["-"] else " ")
        if "'" in word:
            if self._contraction is None:
                return None
            word = re.sub(*_CONTRACTIONS[self._contraction][1], word)
        return word.split()

    def _pieces(self, chunk: str, known: Sequence[str]) -> list[str] | None:
        """Returns the tokens of a stretch of text that has no spaces."""
        whole = (rf"{re.escape(word)}(?![\w'-])" for word in known)
        tokens: list[str] = []
        opening = ""
        for piece in re.findall("|".join([*whole, _WORD, r"\S"]), chunk):
            if not _is_mark(piece):
                words = [piece] if piece in known else self._word(piece)
                if words is None:
                    return None
                tokens += [opening + words[0], *words[1:]]
                opening = ""
            elif self._joined[piece] > self._apart[piece]:
                if tokens:
                    tokens[-1] += piece
                else:
                    opening += piece
            elif self._apart[piece]:
                tokens.append(piece)
            elif piece not in _OPTIONAL_MARKS:
                return None
        return tokens if set(opening) <= _OPTIONAL_MARKS else None

    def split(self, text: str, original: Sequence[str]) -> list[str] | None:
        """Returns the tokens of some new text, or None if the data set has no way to write it.

        The tokens of the `original` stay whole, whatever marks they have.
        """
        marked = [word for word in original if not (word.isalnum() or _is_mark(word))]
        if self._contraction == "don t":  # The apostrophes were put in for the model.
            marked = [word for word in marked if not re.search(rf"'{_ENDING}$", word)]
        known = sorted(marked, key=len, reverse=True)
        tokens: list[str] = []
        for chunk in text.split():
            is_kept = chunk in known or (_is_mark(chunk) and chunk in original)
            pieces = [chunk] if is_kept else self._pieces(chunk.translate(STRAIGHT_QUOTES), known)
            if pieces is None:
                return None
            tokens += pieces
        return tokens
