"""The training task for one T5 adapter that serves as both REAP and CPGN."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from cpgn_jax.drawing import Drawing
from cpgn_jax.t5_model import T5Cpgn
from cpgn_jax.t5_network import FEATURES, REQUEST
from cpgn_jax.tasks import inspection
from input_pipeline import t5_adapter
from input_pipeline.record_data import RecordData
from input_pipeline.records import Record
from input_pipeline.samples import Samples
from paracore.training.task import Example, Inspection, Loss, Params, StepContext, Task
from sowreap_jax.reap import T5Reap
from sowreap_jax.reap_task import t5_examples

# An input is the source, and then its words in a new order or its constraints.
_WIDTHS = dict.fromkeys(("ids", *FEATURES), 1.4) | dict.fromkeys(REQUEST, 0.4) | {"leaves": 0.8}


class JointTask(Task):
    """To CPGN's network, REAP's examples are those with no features and no request.

    Its additions to T5 then add nothing, so REAP decodes with plain T5 and the same adapter.
    """

    relatives = ("reap_t5",)

    def __init__(self, config: ConfigDict):
        self.config, self.drawing = config, Drawing(config)
        self.records = RecordData(config, self.examples)
        self.data = self.records.as_data(_WIDTHS, packs=True)
        self.spec = self.drawing.spec(self.records.prepared)
        self.reap, self.cpgn = T5Reap(self.spec), T5Cpgn(self.spec)
        self.frozen = t5_adapter.frozen_params(self.cpgn, self.records.prepared)
        self.samples = Samples(self.records.dev_records(), self.drawing.dev_job)

    def _is_for_reap(self, record: Record, rng: np.random.Generator) -> bool:
        low, high = self.config.reap_length_ratio
        return (
            rng.random() < self.config.reap_share and low <= record.scores["length_ratio"] <= high
        )

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[Example]:
        if self._is_for_reap(record, rng):
            for example in t5_examples(self.reap, self.config, record, reverse, rng):
                features = dict.fromkeys(FEATURES, [0] * len(example["ids"]))
                yield {**example, **features, **dict.fromkeys(REQUEST, (0,))}
        else:
            pair = t5_adapter.as_users_write(record, reverse, self.cpgn.codec, self.config, rng)
            yield self.cpgn.training_example(self.drawing.job(record, reverse, pair, rng), pair[1])

    def initial_params(self, seed: int) -> Params:
        adapter = t5_adapter.initial_params(self.cpgn.base, self.spec["rank"], seed)
        return adapter | self.cpgn.network.new_params(seed)

    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        size = self.config.softmax_pieces
        return t5_adapter.loss(self.cpgn.network, params, frozen, batch, context, size)

    def inspect(self, params: Params) -> Inspection:
        self.cpgn.set_weights(params, self.config.precision)
        return inspection(self.cpgn, self.samples)
