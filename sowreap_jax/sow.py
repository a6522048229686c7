"""SOW, which rewrites a phrase with two placeholders so that they change places."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import jax

from paracore.nn.ordered_transformer import NetworkConfig, OrderedTransformer
from paracore.runtime import batching
from paracore.search.beam import Search
from paracore.search.decoder import Hypothesis
from paracore.search.seq2seq import Seq2Seq
from paracore.syntax.phrases import Abstraction
from paracore.syntax.trees import Tree
from paracore.text.vocabulary import BOS, EOS, Vocabulary, X, Y

# Tag 0 is for BOS, EOS and padding, and tag 1 is for any label that is not listed.
TAGS = (
    "<none> <other> CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS "
    "RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB $ , . : `` '' -LRB- -RRB- HYPH ADJP ADVP "
    "CONJP FRAG INTJ NP PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP VP WHADJP WHADVP WHNP WHPP"
)
_BUCKETS = (12, 24, 64, 512)
_SEARCH = Search(beams=4, results=4, length_penalty=0.0)


@dataclasses.dataclass(frozen=True)
class Phrase:
    """Lower-cased words and the placeholders' ids, each with its tag or label."""

    items: tuple[str | int, ...]
    tags: tuple[str, ...]

    @classmethod
    def of(
        cls, abstraction: Abstraction, words: Sequence[str], labels: dict[tuple[int, int], str]
    ) -> "Phrase":
        names, units = {abstraction.x: X, abstraction.y: Y}, abstraction.units()
        items = tuple(names.get(unit) or words[unit[0]].lower() for unit in units)
        return cls(items, tuple(labels[unit] for unit in units))

    def show(self, items: Sequence[str | int]) -> str:
        """Returns this phrase's `items`, or its rewrite's, as text with labelled placeholders."""
        names = {p: f"{name}:{self.tags[self.items.index(p)]}" for p, name in ((X, "X"), (Y, "Y"))}
        return " ".join(names[item] if isinstance(item, int) else item for item in items)


@dataclasses.dataclass(frozen=True)
class Rewrite:
    items: tuple[str | int, ...]
    log_prob: float


def node_labels(tree: Tree) -> dict[tuple[int, int], str]:
    return {node.span: node.label for node in tree.collapsed().nodes()}


def placeholders_of(ids: Sequence[int]) -> list[int]:
    return [subword for subword in ids if subword in (X, Y)]


class Sow(Seq2Seq[tuple[Phrase, bool]]):
    """The SOW model. Each of its jobs is a phrase and a flag that says whether to flip it."""

    buckets, subwords_per_batch = _BUCKETS, 2048

    def __init__(self, spec: dict[str, Any], vocabulary_model: bytes | None):
        super().__init__(OrderedTransformer(NetworkConfig.from_spec(spec)))
        self.vocabulary = Vocabulary(vocabulary_model)
        self._tag_ids = {tag: index for index, tag in enumerate(spec["tags"])}
        self._flip = batching.BatchedFunction(
            self._flip_log_prob, buckets=_BUCKETS[1:], identity=f"flip {self.identity}"
        )

    def _subwords(self, item: str | int) -> list[int]:
        return [item] if isinstance(item, int) else self.vocabulary.subwords(item)

    def inputs(self, phrase: Phrase, flip: bool) -> dict[str, list[int]]:
        """Encodes MONOTONE or FLIP as an order vector that is zero except at the placeholders."""
        ids, tags = [BOS], [0]
        for item, tag in zip(phrase.items, phrase.tags, strict=True):
            subwords = self._subwords(item)
            ids += subwords
            tags += [self._tag_ids.get(tag, 1)] * len(subwords)
        ranks = {X: 2, Y: 1} if flip else {X: 1, Y: 2}
        return {
            "ids": [*ids, EOS],
            "tags": [*tags, 0],
            "order": [ranks.get(i, 0) for i in [*ids, EOS]],
        }

    def targets(self, phrase: Phrase) -> list[int]:
        return [*(subword for item in phrase.items for subword in self._subwords(item)), EOS]

    def _flip_log_prob(self, params: Any, batch: Any) -> jax.Array:
        logits: Any = self.network.apply({"params": params}, batch, method="flip_logit")
        return jax.nn.log_sigmoid(logits)

    def flip_log_probs(self, phrases: Sequence[Phrase]) -> list[float]:
        """Returns the log-probability that a paraphrase swaps each phrase's placeholders at all."""
        return [
            float(x) for x in self._flip(self._weights, [self.inputs(p, True) for p in phrases])
        ]

    def example(self, job: tuple[Phrase, bool]) -> dict[str, Any]:
        inputs = self.inputs(*job)
        return {**inputs, "limit": len(inputs["ids"]) + 3}

    def decode(self, phrases: Sequence[Phrase], flip: bool) -> list[list[Hypothesis]]:
        return self.search([(phrase, flip) for phrase in phrases], _SEARCH)

    def flip(self, phrases: Sequence[Phrase]) -> list[list[Rewrite]]:
        """Returns each phrase's rewrites that have one Y and then one X, if any, best first."""
        return [
            [
                Rewrite(tuple(self.vocabulary.words(h.ids)), h.log_prob)
                for h in hypotheses
                if placeholders_of(h.ids) == [Y, X]
            ]
            for hypotheses in self.decode(phrases, flip=True)
        ]
