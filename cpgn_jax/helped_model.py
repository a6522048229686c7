"""The helped CPGN, which reads the paper's inputs, what it owes and marks on banned words."""

from collections.abc import Sequence

from cpgn_jax.constraints import Exclude, Include, Length
from cpgn_jax.helped_network import HelpedLstm
from cpgn_jax.job import CpgnJob
from cpgn_jax.lstm_model import LstmCpgn
from cpgn_jax.progress import Spelling, owed_fields, subwords_hash
from paracore.nn.copy_lstm import LstmConfig
from paracore.text.codecs import TokenCodec
from paracore.text.patterns import Pattern, words_in
from paracore.text.style import Sentence
from paracore.text.tokens import is_word
from paracore.text.vocabulary import PAD


def banned_tokens(sentence: Sentence, patterns: Sequence[Pattern]) -> list[bool]:
    """Tells for each token whether it is part of an excluded word or phrase."""
    if not patterns:
        return [False] * len(sentence.words)
    # A chunk is the text between two spaces. It keeps the tokens of a contraction together.
    chunks = sentence.text.lower().split(" ")
    words = [(word, number) for number, chunk in enumerate(chunks) for word in words_in(chunk)]
    banned: set[int] = set()
    for run in (run for pattern in patterns for run in pattern.runs):
        for start in range(len(words)):
            found, numbers = zip(*words[start : start + len(run)], strict=True)
            if found == tuple(word.lower() for word in run):
                banned.update(numbers)
    marks, number = [], 0
    for index, (token, spaced) in enumerate(zip(sentence.words, sentence.spaces, strict=True)):
        number += spaced and index > 0
        marks.append(is_word(token) and number in banned)
        number += token.count(" ")
    return marks


class HelpedCpgn(LstmCpgn):
    def _build_network(self, config: LstmConfig, codec: TokenCodec) -> HelpedLstm:
        return HelpedLstm(config, Spelling.of(codec))

    def inputs(self, job: CpgnJob) -> dict[str, list[int]]:
        banned = banned_tokens(job.sentence, job.values.get(Exclude.name, ()))
        tokens = zip(job.sentence.words, banned, strict=True)
        words = (word for pattern in job.values.get(Exclude.name, ()) for word in pattern.words)
        spelt = [self.codec.encode_text(word)[:-1] for word in words] or [[PAD]]
        return {
            **super().inputs(job),
            **owed_fields(job.values.get(Include.name, ()), self.codec),
            "banned": list(map(subwords_hash, spelt)),
            "banned_starts": [subwords[0] for subwords in spelt],
            "marks": [int(mark) for token, mark in tokens for _ in self.codec.subwords_of(token)],
            "wanted": [job.values.get(Length.name, 0)],
        }
