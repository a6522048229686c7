"""Converts sentences to subwords and back, for T5 and for the models trained from scratch."""

import abc
import functools
from collections.abc import Sequence

import numpy as np

from paracore.text import placeholders, style, t5_vocabulary, vocabulary
from paracore.text.style import Sentence
from paracore.text.t5_vocabulary import T5Vocabulary
from paracore.text.tokens import plain_form


class Codec(abc.ABC):
    start_id: int
    end_id: int
    never_written: Sequence[int]
    digest: str  # A hash of the vocabulary.

    @property
    @abc.abstractmethod
    def spellings(self) -> list[bytes]:
        """Returns the UTF-8 bytes that each subword adds to natural text, with any space before."""

    @abc.abstractmethod
    def encode(self, sentence: Sentence) -> list[int]:
        """Returns the sentence's subword ids, followed by the end marker."""

    @abc.abstractmethod
    def decode(self, ids: Sequence[int], source: Sentence, opens_with_name: bool) -> str:
        """Returns the natural text that `ids` spell, with placeholders still in it."""

    @abc.abstractmethod
    def can_write(self, word: str) -> bool: ...

    @abc.abstractmethod
    def mask(self, sentence: Sentence) -> placeholders.Masked: ...

    @functools.cached_property
    def caseless(self) -> np.ndarray:
        """Returns the id of each subword's lower-case form, or its own id if there is none."""
        numbers = {text: subword for subword, text in enumerate(self.spellings) if text}
        return np.array(
            [numbers.get(t.lower(), subword) for subword, t in enumerate(self.spellings)]
        )

    def encode_text(self, text: str) -> list[int]:
        return self.encode(Sentence.of(text))

    def subwords_of(self, word: str) -> list[int]:
        return self.encode(Sentence((word,), (False,)))[:-1]

    def first_subword(self, word: str) -> int:
        """Returns the first subword of `word` that is more than a space."""
        subwords = self.subwords_of(word)
        return next(
            (subword for subword in subwords if self.spellings[subword].strip()), subwords[0]
        )


class T5Codec(Codec):
    start_id, end_id = t5_vocabulary.PAD, t5_vocabulary.EOS

    def __init__(self, model: str):
        self.vocabulary = T5Vocabulary(model)
        self.never_written, self.digest = self.vocabulary.never_written, self.vocabulary.digest

    @functools.cached_property
    def spellings(self) -> list[bytes]:
        silent = {*self.never_written, self.end_id}
        return [
            b"" if subword in silent else self.vocabulary.spelling(subword).encode()
            for subword in range(self.vocabulary.size)
        ]

    def encode(self, sentence: Sentence) -> list[int]:
        return self.encode_text(sentence.text)

    def encode_text(self, text: str) -> list[int]:
        return [*self.vocabulary.encode(text), self.end_id]

    def decode(self, ids: Sequence[int], source: Sentence, opens_with_name: bool) -> str:
        return self.vocabulary.decode(ids)

    def can_write(self, word: str) -> bool:
        return self.vocabulary.can_write(placeholders.PATTERN.sub("", word))

    def mask(self, sentence: Sentence) -> placeholders.Masked:
        return placeholders.mask(sentence, self.vocabulary.can_write)


class TokenCodec(Codec):
    """Reads and writes lower-cased tokens; decoding restores case from the source."""

    start_id, end_id = vocabulary.BOS, vocabulary.EOS
    never_written = (vocabulary.PAD, vocabulary.BOS, vocabulary.UNKNOWN, vocabulary.X, vocabulary.Y)

    def __init__(self, vocabulary_model: bytes | None):
        self.vocabulary = vocabulary.Vocabulary(vocabulary_model)
        self.digest = self.vocabulary.digest

    @functools.cached_property
    def spellings(self) -> list[bytes]:
        spelt = map(self.vocabulary.spelling, range(len(self.vocabulary)))
        return [text[1:] if text.startswith(b" '") else text for text in spelt]  # Clitics attach.

    def encode(self, sentence: Sentence) -> list[int]:
        return [
            *(p for word in sentence.words for p in self.vocabulary.subwords(word)),
            self.end_id,
        ]

    def decode(self, ids: Sequence[int], source: Sentence, opens_with_name: bool) -> str:
        first, *rest = map(plain_form, source.words)
        keeps_case = opens_with_name or first == "I" or not first.istitle()
        cased = {word.lower(): word for word in ([first, *rest] if keeps_case else rest)}
        words = [cased.get(str(word), str(word)) for word in self.vocabulary.words(ids)]
        return style.join(words, style.natural_spaces(words))

    def can_write(self, word: str) -> bool:
        return True  # The vocabulary falls back to bytes, so it can spell any word.

    def mask(self, sentence: Sentence) -> placeholders.Masked:
        return placeholders.Masked(sentence, {})
