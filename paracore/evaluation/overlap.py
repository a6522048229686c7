"""ROUGE, METEOR, word error rate and tree edit distance, of one output and one reference."""

import dataclasses
import functools
from importlib import metadata

import apted
from apted.helpers import Tree
from nltk.stem import PorterStemmer
from nltk.translate import meteor_score
from rapidfuzz.distance import Levenshtein
from rouge_score import rouge_scorer

from paracore.evaluation.wordnet import Synonyms
from paracore.syntax.templates import Template
from paracore.text.tokens import plain_form, tokenize

ROUGES = ("rouge1", "rouge2", "rougeL", "rougeL_inflated")
ROUGE_SIGNATURE = f"f1|stem:porter|rouge-score:{metadata.version('rouge-score')}"
TED_SIGNATURE = f"tags:kept|S:spliced|cost:unit|apted:{metadata.version('apted')}"
_INFLATION = 1 / 1.2
_SCORER = rouge_scorer.RougeScorer(ROUGES[:3], use_stemmer=True)


def words(text: str) -> list[str]:
    return [plain_form(token.text).lower() for token in tokenize(text)]


@functools.lru_cache(maxsize=100_000)
def rouges(output: str, reference: str) -> dict[str, float]:
    """Returns the ROUGE F1s. The inflated ROUGE-L is py-rouge's under Chen et al.'s settings."""
    found = _SCORER.score(reference, output)
    precision, recall = (x**_INFLATION for x in found["rougeL"][:2])
    inflated = 2 * precision * recall / (precision + recall or 1)
    return {name: score.fmeasure for name, score in found.items()} | {"rougeL_inflated": inflated}


def word_error_rate(output: str, reference: str) -> float:
    return Levenshtein.distance(words(output), words(reference)) / max(len(words(reference)), 1)


@dataclasses.dataclass(frozen=True)
class _Lemma:
    """A stand-in for NLTK's synsets and lemmas, with only the methods that its METEOR calls."""

    word: str

    def name(self) -> str:
        return self.word

    def lemmas(self) -> list["_Lemma"]:
        return [self]


class Meteor:
    def __init__(self, synonyms: Synonyms):
        self._synonyms, self._stemmer = synonyms, PorterStemmer()
        source = "wordnet" if synonyms.parts else "none"
        self.signature = f"stem:porter|synonyms:{source}|nltk:{metadata.version('nltk')}"

    def synsets(self, word: str) -> list[_Lemma]:
        return [_Lemma(other) for other in self._synonyms.of_base_forms(word)]

    def __call__(self, output: str, reference: str) -> float:
        return meteor_score.single_meteor_score(
            words(reference), words(output), stemmer=self._stemmer, wordnet=self
        )


def _spliced(node: Template) -> list[Tree]:
    children = [tree for child in node.children for tree in _spliced(child)]
    return children if node.label == "S" else [Tree(node.label, *children)]


@functools.lru_cache(maxsize=100_000)
def tree_distance(a: Template, b: Template) -> int:
    """Returns Chen et al.'s distance of two ROOT trees, with every S replaced by its children."""
    return 0 if a == b else apted.APTED(*_spliced(a), *_spliced(b)).compute_edit_distance()
