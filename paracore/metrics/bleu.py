"""BLEU as paraphrasing papers report it: lower-cased, with tokenised text left as it is."""

from collections.abc import Sequence

import sacrebleu

from paracore.text.style import is_pretokenized


class Bleu:
    def __init__(self, references: Sequence[str] = ()):
        """If most `references` are already tokenised, no text is tokenised again."""
        tokenized = 2 * sum(map(is_pretokenized, references)) > len(references)
        tokenize = "none" if tokenized else "13a"
        self._corpus = sacrebleu.BLEU(
            lowercase=True, tokenize=tokenize, force=True, smooth_method="none"
        )
        self._sentence = sacrebleu.BLEU(lowercase=True, tokenize=tokenize, effective_order=True)

    def corpus(self, outputs: Sequence[str], references: Sequence[str]) -> float:
        return self._corpus.corpus_score(outputs, [references]).score

    def sentence(self, output: str, reference: str) -> float:
        return self._sentence.sentence_score(output, [reference]).score

    def oracle(self, outputs: Sequence[Sequence[str]], references: Sequence[str]) -> float:
        """Corpus BLEU of each input's best output, picked by smoothed sentence BLEU."""
        best = [
            max(options, key=lambda output: self.sentence(output, reference), default="")
            for options, reference in zip(outputs, references, strict=True)
        ]
        return self.corpus(best, references)

    def signature(self) -> str:
        """Available once a corpus has been scored."""
        return str(self._corpus.get_signature())


def report(
    sources: Sequence[str], references: Sequence[str], outputs: Sequence[Sequence[str]]
) -> dict[str, float | str]:
    """An input with no output counts as an empty one."""
    bleu = Bleu(references)
    return {
        "pairs": len(references),
        "unanswered": sum(not any(options) for options in outputs),
        "bleu": bleu.corpus([options[0] if options else "" for options in outputs], references),
        "oracle_bleu": bleu.oracle(outputs, references),
        "copy_bleu": bleu.corpus(sources, references),
        "signature": bleu.signature(),
    }
