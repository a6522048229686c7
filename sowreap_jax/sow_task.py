"""The training task for SOW."""

import functools
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from input_pipeline.record_data import RecordData
from input_pipeline.records import Record, Side
from paracore.text.vocabulary import Vocabulary, X, Y
from paracore.training import losses
from paracore.training.task import Example, Inspection, Loss, Params, StepContext, Task
from sowreap_jax import reordering, sow
from sowreap_jax.sow import Phrase

_DECODED, _SHOWN = 200, 6
_INPUTS = ("ids", "tags", "order")
_SWAP_WEIGHT = 4.0  # Swaps are rare, so probes that swap are drawn this much more often.


def _probes(side: Side, count: int, rng: np.random.Generator) -> list[tuple[Phrase, bool] | None]:
    """Samples phrases as the search would meet them, and whether the paraphrase swaps their parts.

    Rules cannot teach this: a phrase that the paraphrase leaves alone yields no rule.
    """
    words = side.sentence.words
    options = list(reordering.abstractions(words, side.tree)) if count else []
    if not options:
        return [None] * count
    ranks = side.phrasal_order
    swaps = [max(ranks[slice(*a.y)]) < min(ranks[slice(*a.x)]) for a in options]
    weights, labels = np.where(swaps, _SWAP_WEIGHT, 1.0), sow.node_labels(side.tree)
    return [
        (Phrase.of(options[index], words, labels), swaps[index])
        for index in rng.choice(len(options), count, p=weights / weights.sum())
    ]


class SowTask(Task):
    def __init__(self, config: ConfigDict):
        self.config = config
        self.records = RecordData(config, self.examples)
        self.data = self.records.as_data({f"probe_{name}": 1.6 for name in _INPUTS})
        self.vocabulary = self.records.prepared.vocabulary
        self.spec = {"kind": "sow", "vocab_size": len(Vocabulary(self.vocabulary))}
        self.spec |= {"tags": sow.TAGS.split(), **config.model.to_dict()}
        self.sow = sow.Sow(self.spec, self.vocabulary)

    def _rules(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[tuple[Phrase, Phrase, bool]]:
        """Yields a sample of the record's rules, each as its input, output and whether it flips."""
        config = self.config
        rules = [
            rule
            for rule in record.rules()
            if rule.score >= config.min_phrase_score
            and (rule.flips() or rng.random() < config.monotone_rules)
        ]
        if not rules:
            return
        sides = (record.target, record.source) if reverse else (record.source, record.target)
        source, target = ((side.sentence.words, sow.node_labels(side.tree)) for side in sides)
        for index in rng.permutation(len(rules))[: config.rules_per_pair]:
            rule = rules[index].reversed() if reverse else rules[index]
            yield Phrase.of(rule.source, *source), Phrase.of(rule.target, *target), rule.flips()

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[Example]:
        """Yields examples, each a rule to generate and an unrelated probe for the flip logit."""
        rules = list(self._rules(record, reverse, rng))
        probes = _probes(record.target if reverse else record.source, len(rules), rng)
        for (before, after, flips), probe in zip(rules, probes, strict=True):
            yield self.example(before, after, flips, *(probe or (before, flips)))

    def example(
        self, before: Phrase, after: Phrase, flips: bool, probe: Phrase, swaps: bool
    ) -> Example:
        probed = {f"probe_{name}": row for name, row in self.sow.inputs(probe, swaps).items()}
        return {**self.sow.inputs(before, flips), "targets": self.sow.targets(after), **probed}

    def initial_params(self, seed: int) -> Params:
        return losses.initial_params(self.sow.network, _INPUTS, seed)

    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        nll, subwords, _ = losses.likelihood(self.sow.network, params, batch, context)
        probe = {name: batch[f"probe_{name}"] for name in _INPUTS}
        logit: Any = self.sow.network.apply({"params": params}, probe, method="flip_logit")
        swaps = ((probe["ids"] == X) & (probe["order"] == 2)).any(1)
        flip = ((jax.nn.softplus(logit) - swaps * logit) * (batch["targets"][:, 0] > 0)).sum()
        return Loss(nll + self.config.flip_loss * flip, subwords, {"nll": nll, "flip": flip})

    @functools.cached_property
    def _inspected(self) -> list[Phrase]:
        rng = np.random.default_rng(0)
        phrases = [
            rule[0]
            for record in self.records.dev_records()
            for rule in self._rules(record, False, rng)
        ]
        return [phrases[index] for index in rng.permutation(len(phrases))[:_DECODED]]

    def inspect(self, params: Params) -> Inspection:
        """Asks every phrase to flip, and counts how often its best rewrite does."""
        self.sow.set_weights(params)
        best = [
            found[0].ids if found else () for found in self.sow.decode(self._inspected, flip=True)
        ]
        kept = [sow.placeholders_of(ids) for ids in best]
        measures = {
            "placeholders_survive": sum(sorted(ids) == [X, Y] for ids in kept) / max(len(kept), 1),
            "placeholders_swap": sum(ids == [Y, X] for ids in kept) / max(len(kept), 1),
        }
        samples = [
            f"{phrase.show(phrase.items)} -> {phrase.show(self.sow.vocabulary.words(ids))}"
            for phrase, ids in zip(self._inspected[:_SHOWN], best, strict=False)
        ]
        return measures, samples
