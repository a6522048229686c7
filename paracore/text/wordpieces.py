"""Words to the pieces of a BERT vocabulary, remembering which word each piece belongs to."""

import functools
from collections.abc import Sequence

import tokenizers

from paracore.text.tokens import plain_form

_MAX_PIECES_PER_WORD = 8  # The rest of a long URL or hash tells an encoder nothing.


class WordPieces:
    def __init__(self, tokenizer: tokenizers.Tokenizer):
        self._tokenizer = tokenizer
        self._start, self._end = tokenizer.encode("").ids
        self._pieces = functools.lru_cache(maxsize=100_000)(self._split)

    def _split(self, word: str) -> list[int]:
        for text in (plain_form(word), "*"):  # Invisible characters give no piece.
            if ids := self._tokenizer.encode(text, add_special_tokens=False).ids:
                break
        return ids[:_MAX_PIECES_PER_WORD]

    def encode(self, words: Sequence[str]) -> dict[str, list[int]]:
        """`ids`, and each piece's `slots`: 1 for the start marker, 2 for the first word, ..."""
        ids, slots = [self._start], [1]
        for slot, word in enumerate(words, 2):
            pieces = self._pieces(word)
            ids += pieces
            slots += [slot] * len(pieces)
        return {"ids": [*ids, self._end], "slots": [*slots, len(words) + 2]}
