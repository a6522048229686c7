"""A T5 model, whose encoder runs before the search and reads each distinct input once."""

import functools
from typing import Any

import jax

from paracore.nn import t5
from paracore.runtime import batching
from paracore.runtime.packing import PackedFunction
from paracore.search.text_model import J, TextModel

_SUBWORDS_PER_CORE = 1024  # The keys and values of this many take 150 MB on the shipped base.
# A batch runs until its longest output ends, so it should be no larger than speed needs. On a CPU,
# float32 products near their peak at 16 rows. Those in bfloat16 or int8 need more.
_FEWEST_HYPOTHESES, _HYPOTHESES_PER_CORE = 16, 8


class PreEncodedModel(TextModel[J]):
    network: t5.T5
    encoder_fields: tuple[str, ...] = ("ids",)  # The inputs that the encoder reads.

    @functools.cached_property
    def subwords_per_batch(self) -> int:  # type: ignore[override]
        return batching.for_all_cores(_SUBWORDS_PER_CORE)

    def set_weights(
        self, params: dict[str, Any], precision: str = "float32", base_name: str | None = None
    ) -> None:
        super().set_weights(params, precision, base_name)
        if precision == "float32" and jax.default_backend() == "cpu":
            shares = batching.for_all_cores(_HYPOTHESES_PER_CORE)
            self.most_hypotheses = max(shares // _FEWEST_HYPOTHESES, 1) * _FEWEST_HYPOTHESES

    @functools.cached_property
    def _encode(self) -> PackedFunction:
        def encode(params: Any, batch: Any) -> Any:
            return self.network.apply({"params": params}, batch, method="encode")

        return PackedFunction(encode, self.buckets[-1], f"encode {self.identity}")

    def completed(self, examples: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Adds the encoder's states to each example."""
        keys = [tuple(tuple(e[name]) for name in self.encoder_fields) for e in examples]
        inputs = {key: dict(zip(self.encoder_fields, key, strict=True)) for key in keys}
        encoded = dict(zip(inputs, self._encode(self._weights, list(inputs.values())), strict=True))
        return [e | {"encoded": encoded[key]} for e, key in zip(examples, keys, strict=True)]
