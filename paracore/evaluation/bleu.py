"""BLEU as paraphrasing papers report it: lower-cased, with tokenised text left as it is."""

from collections.abc import Sequence

import numpy as np
import sacrebleu

from paracore.evaluation.scores import Score
from paracore.text.style import is_pretokenized


def _from_counts(sums: np.ndarray) -> float:
    counts = sums.astype(int).tolist()
    return sacrebleu.BLEU.compute_bleu(counts[2:6], counts[6:], counts[0], counts[1], "none").score


def _signature(metric: sacrebleu.BLEU) -> str:
    metric.corpus_score(["a"], [["a"]])  # The signature needs the number of references.
    return str(metric.get_signature())


class Bleu:
    def __init__(self, references: Sequence[str] = ()):
        """If most `references` are already tokenised, no text is tokenised again."""
        tokenized = 2 * sum(map(is_pretokenized, references)) > len(references)
        tokenize = "none" if tokenized else "13a"
        self._sentence = sacrebleu.BLEU(lowercase=True, tokenize=tokenize, effective_order=True)
        self.sentence_signature = _signature(self._sentence)
        self._signature = _signature(
            sacrebleu.BLEU(lowercase=True, tokenize=tokenize, smooth_method="none")
        )

    def corpus(self, outputs: Sequence[str], references: Sequence[str]) -> Score:
        pairs = zip(outputs, references, strict=True)
        found = (self._sentence.sentence_score(output, [reference]) for output, reference in pairs)
        rows = [(s.sys_len, s.ref_len, *s.counts, *s.totals) for s in found]
        return Score(np.array(rows), self._signature, _from_counts)

    def sentence(self, output: str, reference: str) -> float:
        return self._sentence.sentence_score(output, [reference]).score

    def oracle(self, outputs: Sequence[Sequence[str]], references: Sequence[str]) -> Score:
        """Returns the corpus BLEU of each input's best output, picked by smoothed sentence BLEU."""
        best = [
            max(options, key=lambda output: self.sentence(output, reference), default="")
            for options, reference in zip(outputs, references, strict=True)
        ]
        return self.corpus(best, references)


def ibleu(with_reference: Score, with_input: Score, alpha: float = 0.8) -> Score:
    """Returns Sun and Zhou's (2012) iBLEU, which is BLEU with a penalty for copying the input."""

    def combine(sums: np.ndarray) -> float:
        first, second = map(_from_counts, np.split(sums, 2))
        return alpha * first - (1 - alpha) * second

    rows = np.hstack([with_reference.rows, with_input.rows])
    return Score(rows, f"alpha:{alpha}|{with_reference.signature}", combine)
