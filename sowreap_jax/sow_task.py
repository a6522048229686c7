"""Training of SOW."""

import functools
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from input_pipeline import stream
from input_pipeline.record_task import RecordTask
from input_pipeline.records import Record
from paracore.text.vocabulary import Vocabulary, X, Y
from paracore.training.task import Loss, Noise, Params
from sowreap_jax import losses, sow
from sowreap_jax.sow import Phrase

_DECODED, _SHOWN = 200, 6


class SowTask(RecordTask):
    def __init__(self, config: ConfigDict):
        super().__init__(config)
        self.vocabulary = self.data.vocabulary
        self.spec = {"kind": "sow", "vocab_size": len(Vocabulary(self.vocabulary))}
        self.spec |= {"tags": sow.TAGS.split(), **config.model.to_dict()}
        self.sow = sow.Sow(self.spec, self.vocabulary)

    def _rules(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[tuple[Phrase, Phrase, bool]]:
        """A sample of the record's rules, as input, output and whether it flips."""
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
    ) -> Iterator[stream.Example]:
        for before, after, flips in self._rules(record, reverse, rng):
            yield {**self.sow.inputs(before, flips), "targets": self.sow.targets(after)}

    def initial_params(self, seed: int) -> Params:
        return losses.initial_params(self.sow.network, seed)

    def loss(self, params: Params, frozen: Any, batch: Any, noise: Noise | None) -> Loss:
        nll, real, output = losses.likelihood(self.sow.network, params, batch, noise)
        flips = ((batch["ids"] == X) & (batch["order"] == 2)).any(1)
        flip = ((jax.nn.softplus(output.flip) - flips * output.flip) * real[:, 0]).sum()
        return Loss(nll + self.config.flip_loss * flip, real.sum(), {"nll": nll, "flip": flip})

    @functools.cached_property
    def _inspected(self) -> list[Phrase]:
        rng = np.random.default_rng(0)
        phrases = [
            rule[0] for record in self.dev_records() for rule in self._rules(record, False, rng)
        ]
        return [phrases[index] for index in rng.permutation(len(phrases))[:_DECODED]]

    def inspect(self, params: Params) -> tuple[dict[str, float], list[str]]:
        """Asks every phrase to flip, and counts how often its best rewrite does."""
        self.sow.use(params)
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
