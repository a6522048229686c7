"""The SentencePiece vocabulary of the models that are trained from scratch."""

import functools
import hashlib
import io
from collections.abc import Iterable, Sequence

import sentencepiece

from paracore.errors import InputError
from paracore.text.tokens import plain_form

PAD, BOS, EOS, UNKNOWN, X, Y = range(6)


def train_vocabulary(sentences: Iterable[Sequence[str]], size: int) -> bytes:
    """Trains BPE on lower-cased tokens. A small corpus gives fewer than `size` subwords."""
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(" ".join(map(plain_form, words)).lower() for words in sentences),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            byte_fallback=True,
            normalization_rule_name="identity",
            pad_id=PAD,
            bos_id=BOS,
            eos_id=EOS,
            unk_id=UNKNOWN,
            control_symbols=["<X>", "<Y>"],  # No text encodes to these.
            minloglevel=2,
        )
    except RuntimeError as error:
        raise InputError(f"cannot train a vocabulary of {size} subwords: {error}") from error
    return model.getvalue()


class Vocabulary:
    """A lower-case vocabulary that spells unknown characters in bytes, so that no word is lost."""

    def __init__(self, model: bytes | None):
        self._processor = sentencepiece.SentencePieceProcessor()
        try:
            self._processor.LoadFromSerializedProto(model or b"")
        except RuntimeError as error:
            raise InputError("its vocab.model is missing or damaged") from error
        self.digest = hashlib.sha256(model or b"").hexdigest()
        self.subwords = functools.lru_cache(maxsize=100_000)(self._subwords)

    def __len__(self) -> int:
        return self._processor.vocab_size()

    def _subwords(self, word: str) -> list[int]:
        return self._processor.encode(plain_form(word).lower()) or [UNKNOWN]

    def spelling(self, subword: int) -> bytes:
        name = self._processor.id_to_piece(subword)
        if self._processor.is_byte(subword):
            return bytes.fromhex(name[3:-1])
        return b"" if subword <= Y else name.replace("▁", " ").encode()

    def words(self, ids: Sequence[int]) -> list[str | int]:
        """Joins subwords into words. The placeholders X and Y stay as their ids."""
        words: list[str | int] = []
        run: list[int] = []
        for subword in (*map(int, ids), EOS):
            if subword in (X, Y, EOS):
                words += self._processor.decode(run).split()
                words += [subword] if subword != EOS else []
                run = []
            else:
                run.append(subword)
        return words
