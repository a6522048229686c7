"""The built-in parser, which runs the network and turns its scores into trees."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from paracore.nn import bert
from paracore.nn.merging import merged
from paracore.runtime import batching, devices, exports
from paracore.syntax import dependencies, network, trees
from paracore.syntax.parser import Parse, check_length
from paracore.text.tokens import Token, words_of
from paracore.text.wordpieces import WordPieces

WEIGHTS = Path(__file__).parent / "weights"
_SPAN_THRESHOLD = -0.3  # The logit that a span must exceed, chosen on the development trees.


class BuiltinParser:
    def __init__(self, spec: dict[str, Any]):
        self.name = "untrained"
        self.spec = spec
        encoder, self.base = bert.load_encoder(spec["base"])
        self.subwords = WordPieces(bert.load_tokenizer(spec["base"]))
        self.scorers = network.Scorers(
            encoder, len(spec["tags"]), len(spec["labels"]), spec["width"], spec["dropout"]
        )
        self._predict = batching.BatchedFunction(self._scores, identity=f"parser {self.scorers!r}")

    @classmethod
    def load(cls, folder: Path | None = None) -> "BuiltinParser":
        stored = exports.read_model(folder or WEIGHTS, kinds=("parser",))
        parser = cls(stored.spec)
        parser.set_weights(stored.params, stored.spec["base"])
        del parser.base  # Only the merged weights are needed now.
        parser.name = f"builtin-{stored.digest()}"
        return parser

    def set_weights(self, params: dict[str, Any], base_name: str | None = None) -> None:
        encoder = merged(self.base, params["adapter"], "float32", base_name)
        self._weights = devices.replicate((encoder, params["scorers"]))

    def _scores(self, weights: Any, batch: dict[str, jax.Array]) -> dict[str, jax.Array]:
        scores: Any = self.scorers.apply({"params": weights[1]}, weights[0], batch)
        return {**scores, "tags": scores["tags"].argmax(-1), "labels": scores["labels"].argmax(-1)}

    def parse(self, sentences: Sequence[Sequence[Token]]) -> list[Parse]:
        for tokens in sentences:
            check_length(tokens)
        examples = [network.encode_words(self.subwords, words_of(tokens)) for tokens in sentences]
        results = self._predict(self._weights, examples)
        return [self._decode(*both) for both in zip(sentences, results, strict=True)]

    def _decode(self, tokens: Sequence[Token], scores: dict[str, np.ndarray]) -> Parse:
        n = len(tokens)
        logits = scores["spans"][: n + 1, : n + 1]
        likely = np.argwhere(np.triu(logits > _SPAN_THRESHOLD, 1)).tolist()
        spans = [(0, n)]
        for start, end in sorted(likely, key=lambda span: -logits[span[0], span[1]]):
            if not any(trees.crosses((start, end), span) for span in spans):
                spans.append((start, end))
        chains = {s: tuple(self.spec["labels"][scores["labels"][s]].split("+")) for s in spans}
        tags = [self.spec["tags"][tag] for tag in scores["tags"][:n]]
        heads = dependencies.best_tree(scores["heads"][:n, : n + 1])
        return Parse(tuple(tokens), trees.build_tree(tags, chains), tuple(heads))
