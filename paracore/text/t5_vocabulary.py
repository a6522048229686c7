"""T5's vocabulary, with our placeholders and control tags in the spare rows at its end."""

import functools
from collections.abc import Sequence

import sentencepiece

from paracore.errors import InputError
from paracore.runtime import files, hub
from paracore.text import placeholders

PAD, EOS = 0, 1  # The decoder starts from PAD.
TAGS = 8
NEW_ROWS = len(placeholders.ALL) + TAGS


class T5Vocabulary:
    def __init__(self, model: str):
        path = str(hub.model_file(model, "spiece.model"))
        self._processor = sentencepiece.SentencePieceProcessor(model_file=path)
        self.digest = files.digest(path)
        self.size = size = hub.read_config(model)["vocab_size"]
        self._first_mark, self._first_tag = size - NEW_ROWS, size - TAGS
        if self._first_mark < self._processor.vocab_size():
            raise InputError(f"{model} has fewer than {NEW_ROWS} spare rows in its embedding")
        self.never_written = [
            self._processor.pad_id(),
            self._processor.unk_id(),
            *range(self._processor.vocab_size(), self._first_mark),
            *range(self._first_tag, size),
        ]
        self.can_write = functools.lru_cache(maxsize=100_000)(self._can_write)

    def _can_write(self, word: str) -> bool:
        return self._processor.decode(self._processor.encode(word)) == word

    def tag(self, number: int) -> int:
        return self._first_tag + number

    def encode(self, text: str) -> list[int]:
        """Returns subword ids. A placeholder implies a leading space, as a word's first id does."""
        ids, previous = [], placeholders.OPENING[0]
        for part in filter(None, placeholders.PATTERN.split(text)):
            if len(part) == 1 and part in placeholders.ALL:
                ids.append(self._first_mark + placeholders.ALL.index(part))
            elif previous in placeholders.OPENING:
                ids += self._processor.encode(part)
            else:  # Encoding the part after its placeholder (an unknown subword) adds no space.
                subwords = self._processor.encode(previous + part)
                ids += subwords[subwords.index(self._processor.unk_id()) + 1 :]
            previous = part
        return ids

    def spelling(self, subword: int) -> str:
        if subword >= self._first_mark:
            return f" {placeholders.ALL[subword - self._first_mark]}"
        return self._processor.id_to_piece(subword).replace("▁", " ")

    def decode(self, ids: Sequence[int]) -> str:
        return " ".join("".join(map(self.spelling, ids)).split())
