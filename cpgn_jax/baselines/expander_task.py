"""The training task for SCPN's parse generator."""

import statistics
from collections.abc import Iterator
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from cpgn_jax.baselines import expander
from input_pipeline.record_data import RecordData
from input_pipeline.records import Record
from paracore.syntax.templates import Template
from paracore.text.vocabulary import EOS
from paracore.training import losses
from paracore.training.task import Example, Inspection, Loss, Params, StepContext, Task

_DECODED, _SHOWN = 64, 2


class ExpanderTask(Task):
    def __init__(self, config: ConfigDict):
        self.config = config
        self.spec = {
            "kind": config.task,
            "vocab_size": expander.SYMBOLS,
            **config.model.to_dict(),
        }
        self.expander, self.records = (
            expander.Expander(self.spec),
            RecordData(config, self.examples),
        )
        self.data = self.records.as_data({"template": 0.4})

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[Example]:
        source, target = (Template.of(side.tree) for side in record.sides(reverse))
        targets = [*expander.to_symbols(target), EOS]
        yield {**self.expander.inputs(source, target), "targets": targets}

    def initial_params(self, seed: int) -> Params:
        return losses.initial_params(self.expander.network, ["template"], seed)

    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        return losses.likelihood(self.expander.network, params, batch, context)

    def inspect(self, params: Params) -> Inspection:
        self.expander.set_weights(params)
        records = sorted(
            self.records.dev_records(), key=lambda record: record.scores["longer_length"]
        )
        asked = [
            (Template.of(record.source.tree), Template.of(record.target.tree).top(2))
            for record in records[:_DECODED]
        ]
        found = list(zip(asked, self.expander.expand(asked), strict=True))
        kept = statistics.fmean(tree.is_full and tree.top(2) == top for (_, top), tree in found)
        return {"template_kept": kept}, [f"{top} -> {tree}" for (_, top), tree in found[:_SHOWN]]
