"""A writer that is T5 with a low-rank adapter."""

from collections.abc import Sequence
from typing import Any

from paracore import batching
from paracore.decoding.writer import Draft, J, Writer
from paracore.nn import lora, t5
from paracore.nn.layers import Array, cross_entropy
from paracore.text.codecs import T5Codec


class T5Writer(Writer[J]):
    codec: T5Codec

    def __init__(self, codec: T5Codec, network: t5.T5, base: dict[str, Any]):
        super().__init__(codec, network)
        self.network, self.base = network, base
        self._rescore = batching.BatchedFunction(self._log_prob, pieces_per_batch=512)

    def use(self, params: dict[str, Any]) -> None:
        super().use(lora.merge(self.base, params))

    def _log_prob(self, params: Any, batch: Any) -> Array:
        network = self.network.bind({"params": params})
        states, bias = network.states(batch)
        logits = network.logits(states)
        losses = cross_entropy(bias.added_to(logits) if bias else logits, batch["targets"])
        return -(losses * (batch["targets"] != t5.PAD)).sum(1)

    def log_probs(self, drafts: Sequence[tuple[J, Draft]]) -> list[float]:
        examples = [
            {**self.inputs(job), "targets": [*self.codec.pieces.encode(draft.text), t5.EOS]}
            for job, draft in drafts
        ]
        return [float(total) for total in self._rescore(self._weights, examples)]
