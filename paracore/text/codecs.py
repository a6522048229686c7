"""Sentences to a model's pieces and back, for T5 and for the models trained from scratch."""

import abc
import functools
import hashlib
from collections.abc import Sequence

import numpy as np

from paracore.nn import t5
from paracore.text import placeholders, style, vocabulary
from paracore.text.style import Sentence
from paracore.text.t5_pieces import T5Pieces
from paracore.text.tokens import plain_form


class Codec(abc.ABC):
    start_id: int
    end_id: int
    never_written: Sequence[int]
    digest: str  # Of the vocabulary.

    @property
    @abc.abstractmethod
    def spellings(self) -> list[bytes]:
        """What each piece adds to natural text, in UTF-8, with the space before it."""

    @abc.abstractmethod
    def encode(self, sentence: Sentence) -> list[int]:
        """The sentence's pieces and the end marker."""

    @abc.abstractmethod
    def decode(self, ids: Sequence[int], source: Sentence, opens_with_name: bool) -> str:
        """Natural text, with the source's placeholders."""

    @abc.abstractmethod
    def can_write(self, word: str) -> bool: ...

    @abc.abstractmethod
    def mask(self, sentence: Sentence) -> placeholders.Masked: ...

    @functools.cached_property
    def caseless(self) -> np.ndarray:
        """For each piece, the same in lower case, where there is one."""
        numbers = {text: piece for piece, text in enumerate(self.spellings) if text}
        return np.array([numbers.get(t.lower(), piece) for piece, t in enumerate(self.spellings)])

    def encode_text(self, text: str) -> list[int]:
        return self.encode(Sentence.of(text))

    def pieces_of(self, word: str) -> list[int]:
        return self.encode(Sentence((word,), (False,)))[:-1]

    def first_subword(self, word: str) -> int:
        """The first that is more than a space."""
        pieces = self.pieces_of(word)
        return next((piece for piece in pieces if self.spellings[piece].strip()), pieces[0])


class T5Codec(Codec):
    start_id, end_id = t5.PAD, t5.EOS

    def __init__(self, model: str):
        self.pieces = T5Pieces(model)
        self.never_written, self.digest = self.pieces.never_written, self.pieces.digest

    @functools.cached_property
    def spellings(self) -> list[bytes]:
        silent = {*self.never_written, self.end_id}
        return [
            b"" if piece in silent else self.pieces.spelling(piece).encode()
            for piece in range(self.pieces.size)
        ]

    def encode(self, sentence: Sentence) -> list[int]:
        return self.encode_text(sentence.text)

    def encode_text(self, text: str) -> list[int]:
        return [*self.pieces.encode(text), self.end_id]

    def decode(self, ids: Sequence[int], source: Sentence, opens_with_name: bool) -> str:
        return self.pieces.decode(ids)

    def can_write(self, word: str) -> bool:
        return self.pieces.can_write(placeholders.PATTERN.sub("", word))

    def mask(self, sentence: Sentence) -> placeholders.Masked:
        return placeholders.mask(sentence, self.pieces.can_write)


class TokenCodec(Codec):
    """Reads and writes lower-cased tokens; case comes back from the source."""

    start_id, end_id = vocabulary.BOS, vocabulary.EOS
    never_written = (vocabulary.PAD, vocabulary.BOS, vocabulary.UNKNOWN, vocabulary.X, vocabulary.Y)

    def __init__(self, vocabulary_model: bytes):
        self.vocabulary = vocabulary.Vocabulary(vocabulary_model)
        self.digest = hashlib.sha256(vocabulary_model).hexdigest()

    @functools.cached_property
    def spellings(self) -> list[bytes]:
        spelt = map(self.vocabulary.spelling, range(len(self.vocabulary)))
        return [text[1:] if text.startswith(b" '") else text for text in spelt]  # A clitic's.

    def encode(self, sentence: Sentence) -> list[int]:
        return [*(p for word in sentence.words for p in self.vocabulary.pieces(word)), self.end_id]

    def decode(self, ids: Sequence[int], source: Sentence, opens_with_name: bool) -> str:
        first, *rest = map(plain_form, source.words)
        keeps_case = opens_with_name or first == "I" or not first.istitle()
        cased = {word.lower(): word for word in [first] * keeps_case + rest}
        words = [cased.get(str(word), str(word)) for word in self.vocabulary.words(ids)]
        return style.join(words, style.natural_spaces(words))

    def can_write(self, word: str) -> bool:
        return True  # Its vocabulary spells anything.

    def mask(self, sentence: Sentence) -> placeholders.Masked:
        return placeholders.Masked(sentence, {})
