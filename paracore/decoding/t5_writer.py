"""A writer that is T5 with a low-rank adapter."""

import abc
from collections.abc import Sequence
from typing import Any

from paracore import batching
from paracore.decoding.writer import Draft, J, Writer
from paracore.nn import lora, t5
from paracore.nn.layers import Array, cross_entropy
from paracore.text.codecs import T5Codec


class T5Writer(Writer[J]):
    codec: T5Codec

    def __init__(self, codec: T5Codec, network: t5.T5, base: dict[str, Any], output_share: float):
        super().__init__(codec, network, output_share)
        self.network, self.base = network, base
        self._rescore = batching.BatchedFunction(self._log_prob, pieces_per_batch=512)

    @abc.abstractmethod
    def unsteered(self, job: J) -> J:
        """The job with no order or constraint."""

    def use(self, params: dict[str, Any]) -> None:
        super().use(lora.merge(self.base, params))

    def _log_prob(self, params: Any, batch: Any) -> Array:
        network = self.network.bind({"params": params})
        states, _ = network.states(batch)  # With no steering there is no bias.
        losses = cross_entropy(network.logits(states), batch["targets"])
        return -(losses * (batch["targets"] != t5.PAD)).sum(1)

    def fluency(self, drafts: Sequence[tuple[J, Draft]]) -> list[float]:
        """Rescores with no steering too, since a bad request is no excuse for bad English."""
        examples = [
            {
                **self.inputs(self.unsteered(job)),
                "targets": [*self.codec.pieces.encode(draft.text), t5.EOS],
            }
            for job, draft in drafts
        ]
        totals = self._rescore(self._weights, examples)
        return [d.log_prob + float(total) for (_, d), total in zip(drafts, totals, strict=True)]
