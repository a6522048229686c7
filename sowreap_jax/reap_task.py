"""Training of both REAP models."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from input_pipeline import stream
from input_pipeline.records import Record
from input_pipeline.t5_task import T5Task
from input_pipeline.writer_task import WriterTask
from paracore.syntax import orders
from paracore.text.style import Sentence
from paracore.text.vocabulary import Vocabulary
from paracore.training import losses
from paracore.training.task import Loss, Noise, Params
from sowreap_jax.coverage import loss_with_coverage
from sowreap_jax.reap import Job, PaperReap, T5Reap, wording_level


def _pair(record: Record, reverse: bool, phrasal: bool) -> tuple[Job, Sentence]:
    source, target = record.sides(reverse)
    order = tuple(source.phrasal_order if phrasal else source.order)
    return Job(source.sentence, order, wording_level(record.scores["overlap"])), target.sentence


class _ReapTask(WriterTask):
    def dev_job(self, record: Record, rng: np.random.Generator) -> Job:
        return _pair(record, False, self.config.phrasal_orders > 0.5)[0]

    def describe(self, job: Job) -> str:
        return " ".join(orders.rearranged(job.sentence.words, job.order or ()))


class ReapTask(_ReapTask):
    writer: PaperReap

    def __init__(self, config: ConfigDict):
        super().__init__(config)
        self.vocabulary = self.data.vocabulary
        size = len(Vocabulary(self.vocabulary))
        self.spec = {"kind": config.task, "vocab_size": size, **config.model.to_dict()}
        self.writer = PaperReap(self.spec, self.vocabulary)

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[stream.Example]:
        job, target = _pair(record, reverse, rng.random() < self.config.phrasal_orders)
        yield {**self.writer.inputs(job), "targets": self.writer.codec.encode(target)}

    def initial_params(self, seed: int) -> Params:
        return losses.initial_params(self.writer.network, ["order"], seed)

    def loss(self, params: Params, frozen: Any, batch: Any, noise: Noise | None) -> Loss:
        if self.spec["kind"] == "reap_lstm":
            return losses.likelihood(self.writer.network, params, batch, noise)
        return loss_with_coverage(self.writer.network, params, batch, noise, self.config.coverage)


class ReapT5Task(_ReapTask, T5Task):
    writer: T5Reap

    def __init__(self, config: ConfigDict):
        super().__init__(config)
        self.spec = {"kind": "reap_t5", **config.model.to_dict()}
        self.writer = T5Reap(self.spec)
        # Configs of revision 1 have neither `pack` nor `max_cuts`.
        self.packs = config.get("pack", False)
        self._max_cuts = config.get("max_cuts", math.inf)
        # The input is the sentence and, for a new order, its words again. In a packed row, the
        # examples that keep their order make room for those that do not.
        self.widths = {"ids": 1.6 if self.packs else 2.0}

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[stream.Example]:
        job, _ = _pair(record, reverse, rng.random() < self.config.phrasal_orders)
        cuts = orders.cuts(job.order or ())
        if cuts <= self._max_cuts and (pair := self.as_users_write(record, reverse, rng)):
            may_be_hidden = cuts > 0 or not self.writer.identity_tags
            order = None if may_be_hidden and rng.random() < self.config.no_order else job.order
            inputs = self.writer.inputs(Job(pair[0], order, job.wording))
            yield {**inputs, "targets": self.writer.codec.encode(pair[1])}
