"""Training and scoring of the built-in parser."""

import collections
import dataclasses
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from input_pipeline import treebanks
from paracore.errors import InputError
from paracore.evaluation import parsing
from paracore.io.conllu import GoldSentence
from paracore.nn import lora
from paracore.nn.layers import cross_entropy
from paracore.runtime import batching
from paracore.syntax import network, trees
from paracore.syntax.builtin import BuiltinParser
from paracore.syntax.parser import Parse, Parser
from paracore.text.tokens import MAX_TOKENS, Token
from paracore.training.task import Data, Example, Inspection, Loss, Params, StepContext, Task

_RARE_CHAIN = 10  # A chain of labels seen less often is learnt as its top label.


def _parse(parser: Parser, sentences: Sequence[GoldSentence]) -> list[Parse]:
    return parser.parse([[Token(word, 0, 0) for word in s.words] for s in sentences])


def score_parser(parser: Parser, sentences: Sequence[GoldSentence]) -> dict[str, float]:
    """Scores the parser on the treebank's own tokens, for each annotation layer that it has."""
    gold = [s for s in sentences if len(s.words) <= MAX_TOKENS]
    found = _parse(parser, gold)
    scores = {"tags": parsing.accuracy([s.tags for s in gold], [p.tags for p in found])}
    if gold[0].chains is not None:
        wanted = [trees.build_tree(s.tags, s.chains or {}) for s in gold]
        scores["f1"] = parsing.bracket_f1(wanted, [p.tree for p in found])
    if gold[0].heads is not None:
        heads = [s.heads or [] for s in gold]
        scores["attachment"] = parsing.accuracy(heads, [p.heads for p in found])
    return scores


def join_hyphenated(sentence: GoldSentence) -> GoldSentence:
    """Joins each `a - b` into one untagged token: treebanks split these, and our tokens do not."""
    words, tags = sentence.words, sentence.tags
    hyphens = {i for i in range(1, len(words) - 1) if (words[i], tags[i]) == ("-", "HYPH")}
    firsts = [i for i in range(len(words)) if i not in hyphens and i - 1 not in hyphens]
    groups = list(zip(firsts, [*firsts[1:], len(words)], strict=True))
    gap = {old: new for new, old in enumerate([*firsts, len(words)])}
    chains, heads = sentence.chains, sentence.heads
    if chains is not None:
        chains = {(gap[a], gap[b]): c for (a, b), c in chains.items() if a in gap and b in gap}
    if heads is not None:
        owner = [0, *(new for new, (a, b) in enumerate(groups, 1) for _ in range(a, b))]
        heads = [next(owner[h] for h in heads[a:b] if not a < h <= b) for a, b in groups]
    joined_tags = [tags[a] if b - a == 1 else "" for a, b in groups]
    return GoldSentence(["".join(words[a:b]) for a, b in groups], joined_tags, chains, heads)


class ParserTask(Task):
    def __init__(self, config: ConfigDict):
        self.config = config
        if not config.data:
            raise InputError("the parser needs --config.data=DIR, a folder of treebanks")
        banks = treebanks.read_split(Path(config.data), "train")
        skipped = tuple(filter(None, config.get("skip_documents", "").split(",")))
        sentences = [sentence for bank in banks.values() for sentence in bank]
        for prefix in skipped:
            if not any(sentence.document.startswith(prefix) for sentence in sentences):
                raise InputError(f"config.skip_documents: no document's id starts with {prefix}")
        self._train = [s for s in sentences if not s.document.startswith(skipped)]
        self._dev = {
            name: bank[:: max(1, len(bank) // config.dev_examples)]
            for name, bank in treebanks.read_split(Path(config.data), "dev").items()
        }
        fingerprint = hashlib.sha256(repr(self._train).encode()).hexdigest()
        self.data = Data(fingerprint, self._train_examples, self._dev_examples)

        chains = collections.Counter(c for s in self._train for c in (s.chains or {}).values())
        labels = {"+".join(c if count >= _RARE_CHAIN else c[:1]) for c, count in chains.items()}
        tags = {tag for sentence in self._train for tag in sentence.tags}
        self.spec = {"kind": "parser", "tags": sorted(tags), "labels": sorted(labels)}
        self.spec |= config.model.to_dict()
        self._tag_ids = {tag: i for i, tag in enumerate(self.spec["tags"], 1)}
        self._label_ids = {label: i for i, label in enumerate(self.spec["labels"], 1)}
        self._parser = BuiltinParser(self.spec)
        self.frozen = self._parser.base

    def _example(self, sentence: GoldSentence) -> Example:
        """Tags, labels and heads are stored plus one, so that 0 means unknown or padding."""
        ids = self._label_ids
        chains = sentence.chains or {}
        return {
            **network.encode_words(self._parser.subwords, sentence.words),
            "tags": [self._tag_ids.get(tag, 0) for tag in sentence.tags],
            "heads": [head + 1 for head in sentence.heads or ()],
            "starts": [start for start, _ in chains],
            "ends": [end for _, end in chains],
            "labels": [ids.get("+".join(c), ids.get(c[0], 0)) for c in chains.values()],
        }

    def _train_examples(self, block: int, rng: np.random.Generator) -> list[Example]:
        examples = []
        for sentence in self._train:
            if rng.random() < self.config.join_hyphens:
                sentence = join_hyphenated(sentence)
            if rng.random() < self.config.lowercase:
                sentence = dataclasses.replace(sentence, words=[w.lower() for w in sentence.words])
            examples.append(self._example(sentence))
        return examples

    def _dev_examples(self) -> list[Example]:
        return [self._example(sentence) for bank in self._dev.values() for sentence in bank]

    def initial_params(self, seed: int) -> Params:
        batch = batching.stack([network.encode_words(self._parser.subwords, ["a"])], 1, 16)
        scorers = jax.jit(self._parser.scorers.init)(jax.random.key(seed), self.frozen, batch)
        adapter = lora.create(self.frozen, self.spec["rank"], seed)
        return {"adapter": adapter, "scorers": scorers["params"]}

    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        scores: Any = self._parser.scorers.apply(
            {"params": params["scorers"]},
            lora.attach(frozen, params["adapter"]),
            batch,
            context.rows if context else None,
            rngs={"dropout": context.key} if context else None,
        )
        parts = {}
        for name in ("tags", "heads", "labels"):
            gold = batch[name][:, : scores[name].shape[1]]
            parts[name] = (cross_entropy(scores[name], jnp.maximum(gold - 1, 0)) * (gold > 0)).sum()

        place = jnp.arange(batch["ids"].shape[1])
        words = jnp.maximum(batch["slots"].max(1) - 2, 0)
        starts, ends = (jax.nn.one_hot(batch[name], len(place)) for name in ("starts", "ends"))
        is_phrase = jnp.einsum("bni,bnj->bij", starts, ends)
        has_tree = batch["ends"][:, 0] > 0
        scored = (place[:, None] < place) & (place <= (words * has_tree)[:, None, None])
        errors = jax.nn.softplus(scores["spans"]) - is_phrase * scores["spans"]
        parts["spans"] = jnp.where(scored, errors, 0).sum()
        total = parts["spans"] + parts["heads"] + 0.5 * (parts["tags"] + parts["labels"])
        return Loss(total, words.sum(), parts)

    def inspect(self, params: Params) -> Inspection:
        self._parser.set_weights(params)
        measures = {
            f"{name}_{measure}": value
            for name, bank in self._dev.items()
            for measure, value in score_parser(self._parser, bank).items()
        }
        shown = [min(bank, key=lambda s: abs(len(s.words) - 12)) for bank in self._dev.values()]
        return measures, [parse.to_ptb() for parse in _parse(self._parser, shown)]
