"""The annotation of each pair with parses, alignments, orders, rules and scores."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from input_pipeline.pairs import Pair
from paracore.judging import similarity
from paracore.syntax import orders, phrases
from paracore.syntax.parser import Parse, Parser
from paracore.text import lexical
from paracore.text.facts import facts_kept
from paracore.text.style import Style


def reordering_score(
    source: Sequence[str], target: Sequence[str], matrix: np.ndarray
) -> tuple[float, float]:
    """Returns the paper's filter scores: how far content words move, and their counts' ratio."""
    rows, columns = ([lexical.is_content_word(word) for word in side] for side in (source, target))
    if not any(rows) or not any(columns):
        return 0.0, 0.0
    links = np.array(orders.links(matrix[rows][:, columns]))
    moved = np.abs(links - np.arange(len(links))).sum()
    return float(moved / len(links) ** 2), len(links) / sum(columns)


def _side(text: str, parse: Parse, matrix: np.ndarray) -> dict[str, Any]:
    return {
        "text": text,
        "starts": [token.start for token in parse.tokens],
        "ends": [token.end for token in parse.tokens],
        "spaces": Style.of(text).spaces(parse.tokens),
        "tree": parse.tree.bracketed(["_"] * len(parse.tokens)),
        "heads": parse.heads,
        "links": orders.links(matrix),
        "order": orders.pseudo_gold(parse.heads, matrix),
        "phrasal_order": orders.phrasal(parse.words, parse.heads, matrix),
    }


class Annotator:
    """Turns pairs into records. A word with no `idf` in the `findings` counts as seen once."""

    def __init__(
        self, parser: Parser, encoder: similarity.WordEncoder, findings: Mapping[str, Any]
    ):
        self._parser, self._encoder = parser, encoder
        self._idf, self._rare_idf = findings["idf"], math.log(2 * findings["pairs"])

    def __call__(self, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
        texts = list(dict.fromkeys(text for pair in pairs for text in (pair.source, pair.target)))
        parses = self._parser.parse([Style.of(text).tokenize(text) for text in texts])
        encoded = self._encoder.encode([parse.words for parse in parses])
        known = dict(zip(texts, zip(parses, encoded, strict=True), strict=True))
        return [self._record(pair, *known[pair.source], *known[pair.target]) for pair in pairs]

    def _record(
        self,
        pair: Pair,
        a: Parse,
        a_vectors: similarity.Encoded,
        b: Parse,
        b_vectors: similarity.Encoded,
    ) -> dict[str, Any]:
        matrix = similarity.word_similarity(a_vectors, b_vectors)
        idf = [
            np.array([self._idf.get(w.lower(), self._rare_idf) for w in p.words]) for p in (a, b)
        ]
        aligned = phrases.align_phrases((a.tree, b.tree), matrix, idf)
        rules = phrases.extract_rules(aligned, a.words, b.words)
        reordering, length_ratio = reordering_score(a.words, b.words, matrix)
        bare = lexical.bare_words(pair.source), lexical.bare_words(pair.target)
        return {
            "line": pair.line,
            "group": pair.group,
            "source": _side(pair.source, a, matrix),
            "target": _side(pair.target, b, matrix.T),
            "phrases": [[*p.source, *p.target] for p in aligned],
            "phrase_scores": [p.score for p in aligned],
            "rules": [[i for span in (*r.source, *r.target) for i in span] for r in rules],
            "rule_scores": [rule.score for rule in rules],
            "scores": {
                "shorter_length": min(len(a.tokens), len(b.tokens)),
                "longer_length": max(len(a.tokens), len(b.tokens)),
                "length_ratio": length_ratio,
                "reordering": reordering,
                "tau": lexical.shared_word_tau(*bare),
                "overlap": lexical.overlap(*bare),
                "bertscore": similarity.bertscore(a_vectors, b_vectors),
                "facts_kept": float(facts_kept(pair.source, pair.target)),
                "corpus_score": pair.score,
            },
        }
