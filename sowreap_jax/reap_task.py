"""The training tasks for every kind of REAP."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from input_pipeline import t5_adapter
from input_pipeline.record_data import RecordData
from input_pipeline.records import Record
from input_pipeline.samples import Samples
from paracore.nn import t5
from paracore.nn.ordered_transformer import OrderedTransformer
from paracore.syntax import orders
from paracore.text.manner import wording_level
from paracore.text.vocabulary import Vocabulary
from paracore.training import losses
from paracore.training.task import Example, Inspection, Loss, Params, StepContext, Task
from sowreap_jax.coverage import loss_with_coverage
from sowreap_jax.kinds import REAP_KINDS
from sowreap_jax.reap import ReapJob, T5Reap


def _job(record: Record, reverse: bool, is_phrasal: bool) -> ReapJob:
    source = record.sides(reverse)[0]
    order = tuple(source.phrasal_order if is_phrasal else source.order)
    return ReapJob(source.sentence, order, wording_level(record.scores["overlap"]))


def _samples(records: RecordData, config: ConfigDict) -> Samples:
    is_phrasal = config.get("phrasal_orders", 0) > 0.5
    return Samples(records.dev_records(), lambda record, _: _job(record, False, is_phrasal))


class ReapTask(Task):
    """Trains a REAP from scratch."""

    def __init__(self, config: ConfigDict):
        self.config, self.records = config, RecordData(config, self.examples)
        self.data, self.vocabulary = self.records.as_data(), self.records.prepared.vocabulary
        size = len(Vocabulary(self.vocabulary))
        self.spec = {"kind": config.task, "vocab_size": size, **config.model.to_dict()}
        self.model = REAP_KINDS[config.task].build(self.spec, self.vocabulary)
        self.samples = _samples(self.records, config)

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[Example]:
        job = _job(record, reverse, rng.random() < self.config.get("phrasal_orders", 0))
        target = record.sides(reverse)[1].sentence
        yield {**self.model.inputs(job), "targets": self.model.codec.encode(target)}

    def initial_params(self, seed: int) -> Params:
        return losses.initial_params(self.model.network, ["order"], seed)

    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        network = self.model.network
        if isinstance(network, OrderedTransformer):
            return loss_with_coverage(network, params, batch, context, self.config)
        return losses.likelihood(network, params, batch, context)

    def inspect(self, params: Params) -> Inspection:
        self.model.set_weights(params)
        return self.samples.inspection(self.samples.decode(self.model))


def t5_examples(
    model: T5Reap, config: ConfigDict, record: Record, reverse: bool, rng: np.random.Generator
) -> Iterator[Example]:
    job = _job(record, reverse, rng.random() < config.phrasal_orders)
    # Configs of revision 1 have no `max_cuts`.
    if (cuts := orders.cuts(job.order or ())) <= config.get("max_cuts", math.inf):
        source, target = t5_adapter.as_users_write(record, reverse, model.codec, config, rng)
        may_be_hidden = cuts > 0 or not model.identity_tags
        order = None if may_be_hidden and rng.random() < config.no_order else job.order
        inputs = model.inputs(ReapJob(source, order, job.wording))
        yield {**inputs, "targets": model.codec.encode(target)}


class ReapT5Task(Task):
    relatives = ("joint_t5",)

    def __init__(self, config: ConfigDict):
        self.config, self.records = config, RecordData(config, self.examples)
        self.spec = {"kind": config.task, **config.model.to_dict()}
        self.model, self.samples = T5Reap(self.spec), _samples(self.records, config)
        self.frozen = t5_adapter.frozen_params(self.model, self.records.prepared)
        packs = config.get("pack", False)  # Configs of revision 1 lack it.
        # The input is the sentence and, for a new order, its words again. In a packed row, the
        # examples that keep their order make room for those that do not.
        self.data = self.records.as_data({"ids": 1.6 if packs else 2.0}, packs)
        self._network = t5.T5(self.model.network.config)

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[Example]:
        return t5_examples(self.model, self.config, record, reverse, rng)

    def initial_params(self, seed: int) -> Params:
        return t5_adapter.initial_params(self.model.base, self.spec["rank"], seed)

    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        size = self.config.softmax_pieces
        return t5_adapter.loss(self._network, params, frozen, batch, context, size)

    def inspect(self, params: Params) -> Inspection:
        self.model.set_weights(params, self.config.precision)
        return self.samples.inspection(self.samples.decode(self.model))
