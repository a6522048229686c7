"""The length-only baselines, LenEmb (Kikuchi et al. 2016) and LRPE (Takase and Okazaki 2019)."""

import abc
from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
from flax import linen as nn

from cpgn_jax.job import CpgnJob, CpgnModel
from paracore.errors import InputError
from paracore.nn.copy_lstm import Batch, CopyLstm, LstmConfig
from paracore.nn.layers import Array
from paracore.nn.ordered_transformer import NetworkConfig, OrderedTransformer
from paracore.text.codecs import TokenCodec
from paracore.text.style import Sentence

_MAX_LEFT = 400
_SIZES: dict[str, Callable[[bytes], int]] = {
    "characters": len,
    "words": lambda spelling: int(spelling[:1] == b" " and spelling[1:2].isalnum()),
}


class CountdownLstm(CopyLstm):
    """Tells each step of the decoder what is left of the batch's `wanted` length."""

    sizes: tuple[int, ...]  # The size of each subword, in the unit of the length.

    def setup(self) -> None:
        super().setup()
        self.left = nn.Embed(_MAX_LEFT + 1, self.config.symbol_width)

    def _first_progress(self, batch: Batch) -> Array:
        return batch["wanted"][:, :1]

    def _progressed(self, request: Batch, progress: Array, tokens: Array) -> Array:
        return progress - jnp.array(self.sizes)[tokens]

    def _cues(self, request: Batch, progress: Array) -> list[Array]:
        return [self.left(progress.clip(0, _MAX_LEFT))]


class LengthRatioTransformer(OrderedTransformer):
    """Encodes an output position as the size written so far, relative to the `wanted` length."""

    sizes: tuple[int, ...]

    def _sizes(self, tokens: Array) -> Array:
        return jnp.array(self.sizes)[tokens]

    def _placing(self, batch: Any, length: int) -> Array:
        """Returns the wavelengths, with the shape [B, 1, D / 2]."""
        powers = jnp.linspace(0, 1, self.config.layer.width // 2)
        return jnp.maximum(batch["wanted"][:, :1, None], 1) ** powers

    def _places(self, placing: Array, read: Array) -> Array:
        angles = read[..., None] / placing
        return jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], axis=-1)


class _LengthModel(CpgnModel):
    """Converts a length in words to one in `spec["unit"]`, at the source's own rate."""

    def __init__(self, spec: dict[str, Any], vocabulary_model: bytes | None):
        if spec["unit"] not in _SIZES:
            raise InputError(f"the unit must be {' or '.join(_SIZES)}, not {spec['unit']!r}")
        self.spec, codec = spec, TokenCodec(vocabulary_model)
        self._sizes = tuple(map(_SIZES[spec["unit"]], codec.spellings))
        super().__init__(codec, self._build_network())

    @abc.abstractmethod
    def _build_network(self) -> nn.Module: ...

    def size(self, subwords: Sequence[int]) -> int:
        return sum(self._sizes[subword] for subword in subwords)

    def inputs(self, job: CpgnJob) -> dict[str, list[int]]:
        ids, words = self.codec.encode(job.sentence), len(job.sentence.text.split())
        wanted = self.size(ids) * (self.expected_words(job) or words) / words
        return {"ids": ids, "wanted": [round(wanted)]}

    def training_example(self, job: CpgnJob, target: Sentence) -> dict[str, list[int]]:
        """Returns the example with the target's true length, which need not be estimated here."""
        example = super().training_example(job, target)
        return example | {"wanted": [self.size(example["targets"])]}


class LenEmb(_LengthModel):
    def _build_network(self) -> nn.Module:
        return CountdownLstm(LstmConfig.from_spec(self.spec), self._sizes)


class Lrpe(_LengthModel):
    def _build_network(self) -> nn.Module:
        config = NetworkConfig.from_spec(self.spec | {"use_order": False})
        return LengthRatioTransformer(config, self._sizes)
