"""A test set, and every measure of a system's outputs on it.

An input with no output gets each measure's worst score: it counts as an empty output against the
reference, as a copy against the input, and as one rejected output.
"""

import functools
import itertools
import statistics
from collections.abc import Callable, Sequence

import numpy as np

from paracore.errors import InputError
from paracore.evaluation import bleu, overlap, wordnet
from paracore.evaluation.analysis import Analysis
from paracore.evaluation.scores import Score, mean_of
from paracore.text import lexical

Outputs = Sequence[Sequence[str]]  # Each input's outputs, best first.
Measure = Callable[[Outputs], Score]
_Pairwise = Callable[[str, str], float]

MIN_SIMILARITY = 0.715  # See "The similarity threshold" in docs/results.md.
_PAIRWISE = (*overlap.ROUGES, "meteor", "gsm", "bertscore")


def firsts(outputs: Outputs) -> list[str]:
    return [own[0] if own else "" for own in outputs]


class Suite:
    """A test set with `measures`, named functions of the outputs. A model package may add more."""

    def __init__(
        self,
        sources: Sequence[str],
        references: Sequence[str],
        analysis: Analysis,
        wordnet_folder: str | None = None,
    ):
        self.sources, self.references, self.analysis = sources, references, analysis
        self._wordnet_folder, self._bleu = wordnet_folder, bleu.Bleu(references)
        self.measures: dict[str, Measure] = {
            "bleu": lambda outputs: self._bleu.corpus(firsts(outputs), references),
            "oracle_bleu": lambda outputs: self._bleu.oracle(outputs, references),
            "copy_bleu": lambda _: self._bleu.corpus(sources, references),
            "input_bleu": self._input_bleu,
            "ibleu": lambda o: bleu.ibleu(self.measures["bleu"](o), self._input_bleu(o)),
            **{
                prefix + name: functools.partial(self._best_of, name, count)
                for name in _PAIRWISE
                for prefix, count in (("", 1), ("oracle_", None))
            },
            "rejected": self._rejected,
            "self_bleu": self._self_bleu,
            "self_wer": lambda o: self._among(o, overlap.word_error_rate, "tok:ptb|case:lc", 100),
            "under_two_outputs": self._under_two,
            "ted": self._tree_distance,
            "order_tau": self._order_tau,
        }

    def scores(self, outputs: Outputs, names: Sequence[str] | None = None) -> dict[str, Score]:
        return {name: self.measures[name](outputs) for name in self.checked(names)}

    def subset(self, chosen: Sequence[bool]) -> "Suite":
        sides = (list(itertools.compress(side, chosen)) for side in (self.sources, self.references))
        return Suite(next(sides), next(sides), self.analysis, self._wordnet_folder)

    def checked(self, names: Sequence[str] | None) -> Sequence[str]:
        """Returns the measures' names once they are checked, or all names if none are given."""
        if unknown := [name for name in names or () if name not in self.measures]:
            raise InputError(f"{unknown[0]} is no metric; choose among {', '.join(self.measures)}")
        return names or list(self.measures)

    @functools.cached_property
    def synonyms(self) -> wordnet.Synonyms:
        return wordnet.read_synonyms(self._wordnet_folder)

    @property
    def encoder_signature(self) -> str:
        return f"encoder:{self.analysis.tools.encoder.name}"

    @property
    def parser_signature(self) -> str:
        return f"parser:{self.analysis.tools.parser.name}"

    def _input_bleu(self, outputs: Outputs) -> Score:
        texts = [text or source for text, source in zip(firsts(outputs), self.sources, strict=True)]
        return self._bleu.corpus(texts, self.sources)

    def _best_of(self, name: str, count: int | None, outputs: Outputs) -> Score:
        """Returns the mean over inputs of the best score among the first `count` outputs."""
        pairs = [
            (o, r) for own, r in zip(outputs, self.references, strict=True) for o in own[:count]
        ]
        if name == "bertscore":
            values = self.analysis.bertscores(pairs)
            signature = f"f1|idf:no|rescaled:no|{self.encoder_signature}"
        elif name == "gsm":
            values = list(itertools.starmap(self.analysis.greedy_match, pairs))
            signature = f"vectors:input|{self.encoder_signature}"
        elif name == "meteor":
            meteor = overlap.Meteor(self.synonyms)
            values, signature = list(itertools.starmap(meteor, pairs)), meteor.signature
        else:
            values = [overlap.rouges(*pair)[name] for pair in pairs]
            power = "|power:1/1.2" if name.endswith("inflated") else ""
            signature = overlap.ROUGE_SIGNATURE + power
        each = iter(values)
        return mean_of(
            (max([next(each) for _ in o[:count]], default=0) for o in outputs), signature
        )

    def survivors(self, outputs: Outputs) -> list[list[str]]:
        """Returns the outputs that pass the paper's filter, which tests only input similarity."""
        pairs = ((s, text) for s, own in zip(self.sources, outputs, strict=True) for text in own)
        scores = iter(self.analysis.bertscores(pairs))
        return [[text for text in own if next(scores) >= MIN_SIMILARITY] for own in outputs]

    @property
    def _filter_signature(self) -> str:
        return f"threshold:{MIN_SIMILARITY}|{self.encoder_signature}"

    def _rejected(self, outputs: Outputs) -> Score:
        counts = np.array([max(len(own), 1) for own in outputs])
        lost = counts - list(map(len, self.survivors(outputs)))
        return Score(np.stack([100 * lost, counts], 1), self._filter_signature)

    def _among(self, outputs: Outputs, measure: _Pairwise, signature: str, scale: float) -> Score:
        values = (
            statistics.fmean(itertools.starmap(measure, itertools.permutations(own, 2)))
            if len(own) > 1
            else None
            for own in self.survivors(outputs)
        )
        return mean_of(values, f"pairs:ordered|{signature}|{self._filter_signature}", scale)

    def _self_bleu(self, outputs: Outputs) -> Score:
        return self._among(outputs, self._bleu.sentence, self._bleu.sentence_signature, 1)

    def _under_two(self, outputs: Outputs) -> Score:
        """Returns the percentage of inputs with too few survivors for self-BLEU and self-WER."""
        return mean_of((len(own) < 2 for own in self.survivors(outputs)), self._filter_signature)

    def _tree_distance(self, outputs: Outputs) -> Score:
        ours, theirs = map(self.analysis.trees, (firsts(outputs), self.references))
        signature = f"{overlap.TED_SIGNATURE}|{self.parser_signature}"
        return mean_of(map(overlap.tree_distance, ours, theirs), signature, 1)

    def _order_tau(self, outputs: Outputs) -> Score:
        texts = firsts(outputs)
        wanted, realised = (
            self.analysis.orders(zip(self.sources, own, strict=True), phrasal=True)
            for own in (self.references, texts)
        )
        taus = map(lexical.kendall_tau, wanted, realised)
        signature = f"order:phrasal|{self.parser_signature}|{self.encoder_signature}"
        return mean_of((t if own else -1 for t, own in zip(taus, texts, strict=True)), signature, 1)
