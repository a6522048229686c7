"""A writer that is T5 with a low-rank adapter."""

from typing import Any

from paracore.decoding.writer import J, Writer
from paracore.nn import lora, t5
from paracore.text.codecs import T5Codec


class T5Writer(Writer[J]):
    codec: T5Codec
    network: t5.T5

    def __init__(self, codec: T5Codec, network: t5.T5, base: dict[str, Any]):
        super().__init__(codec, network)
        self.base = base

    def use(self, params: dict[str, Any], precision: str = "float32") -> None:
        super().use(lora.merge(self.base, params), precision)
