"""Splits words into the subwords of a BERT vocabulary, and records each subword's word."""

import functools
from collections.abc import Sequence

import tokenizers

from paracore.text.tokens import plain_form

_MAX_SUBWORDS_PER_WORD = 8  # The rest of a long URL or hash tells an encoder nothing.


class WordPieces:
    def __init__(self, tokenizer: tokenizers.Tokenizer):
        self._tokenizer = tokenizer
        self._start, self._end = tokenizer.encode("").ids
        self._subwords = functools.lru_cache(maxsize=100_000)(self._split)

    def _split(self, word: str) -> list[int]:
        """RoBERTa marks a word's start by the space before it, which BERT ignores."""
        for text in (plain_form(word), "*"):  # Invisible characters give no subword.
            if ids := self._tokenizer.encode(f" {text}", add_special_tokens=False).ids:
                break
        return ids[:_MAX_SUBWORDS_PER_WORD]

    def encode(self, words: Sequence[str]) -> dict[str, list[int]]:
        """Returns subword `ids` and `slots`: 1 is the start marker, 2 the first word, and so on."""
        ids, slots = [self._start], [1]
        for slot, word in enumerate(words, 2):
            subwords = self._subwords(word)
            ids += subwords
            slots += [slot] * len(subwords)
        return {"ids": [*ids, self._end], "slots": [*slots, len(words) + 2]}
