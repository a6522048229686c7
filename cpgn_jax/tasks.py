"""The training tasks for every kind of CPGN."""

import statistics
from collections.abc import Iterator
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from cpgn_jax import constraints
from cpgn_jax.drawing import Drawing
from cpgn_jax.job import CpgnJob, CpgnModel
from cpgn_jax.kinds import CPGN_KINDS
from cpgn_jax.t5_model import T5Cpgn
from cpgn_jax.t5_network import FEATURES
from input_pipeline import t5_adapter
from input_pipeline.record_data import RecordData
from input_pipeline.records import Record
from input_pipeline.samples import Samples
from paracore.syntax.templates import Template
from paracore.text.style import Sentence
from paracore.text.vocabulary import Vocabulary
from paracore.training import losses
from paracore.training.task import Example, Inspection, Loss, Params, StepContext, Task

_CHECKED = ("length", "include", "exclude")  # These need no parser or encoder.


def inspection(model: CpgnModel, samples: Samples) -> Inspection:
    outputs = samples.decode(model)
    measures, lines = samples.inspection(outputs)
    for name in _CHECKED:
        errors = [
            constraints.TYPES[name].error(
                job.values[name], constraints.Pair(job.sentence.text, text, lambda: Template(""), 0)
            )
            for job, text in zip(samples.jobs, outputs, strict=True)
            if name in job.values
        ]
        if errors:
            measures[f"{name}_error"] = statistics.fmean(errors)
    return measures, lines


class CpgnTask(Task):
    """Trains the LSTM from scratch, helped or not, or a baseline that controls length alone."""

    def __init__(self, config: ConfigDict):
        self.config, self.drawing = config, Drawing(config)
        self.records = RecordData(config, self.examples)
        self.data = self.records.as_data({kind.name: kind.room for kind in self.drawing.kinds})
        self.vocabulary = self.records.prepared.vocabulary
        self.spec = self.drawing.spec(self.records.prepared)
        self.spec["vocab_size"] = len(Vocabulary(self.vocabulary))
        self.model = CPGN_KINDS[config.task].build(self.spec, self.vocabulary)
        self.samples = Samples(self.records.dev_records(), self.drawing.dev_job)

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[Example]:
        pair = [side.sentence for side in record.sides(reverse)]
        yield self.model.training_example(self.drawing.job(record, reverse, pair, rng), pair[1])

    def initial_params(self, seed: int) -> Params:
        names = self.model.inputs(CpgnJob(Sentence.of("a"), labels=()))
        return losses.initial_params(self.model.network, names, seed)

    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        return losses.likelihood(self.model.network, params, batch, context)

    def inspect(self, params: Params) -> Inspection:
        self.model.set_weights(params)
        return inspection(self.model, self.samples)


class CpgnT5Task(Task):
    relatives = ("reap_t5",)

    def __init__(self, config: ConfigDict):
        self.config, self.drawing = config, Drawing(config)
        self.records = RecordData(config, self.examples)
        # The input is the source and then its constraints.
        self.data = self.records.as_data(dict.fromkeys(("ids", *FEATURES), 1.35))
        self.spec = self.drawing.spec(self.records.prepared)
        self.model = T5Cpgn(self.spec)
        self.frozen = t5_adapter.frozen_params(self.model, self.records.prepared)
        self.samples = Samples(self.records.dev_records(), self.drawing.dev_job)

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[Example]:
        pair = t5_adapter.as_users_write(record, reverse, self.model.codec, self.config, rng)
        yield self.model.training_example(self.drawing.job(record, reverse, pair, rng), pair[1])

    def initial_params(self, seed: int) -> Params:
        adapter = t5_adapter.initial_params(self.model.base, self.spec["rank"], seed)
        return adapter | self.model.network.new_params(seed)

    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        size = self.config.softmax_pieces
        return t5_adapter.loss(self.model.network, params, frozen, batch, context, size)

    def inspect(self, params: Params) -> Inspection:
        self.model.set_weights(params, self.config.precision)
        return inspection(self.model, self.samples)
