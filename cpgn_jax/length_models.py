"""The baselines that control length alone: LenEmb (Kikuchi et al. 2016) and LRPE (Takase and
Okazaki 2019)."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from cpgn_jax.job import Job
from paracore.decoding.writer import FEW_BUCKETS, Writer
from paracore.errors import InputError
from paracore.nn.copy_lstm import CopyLstm, LstmConfig
from paracore.nn.ordered_transformer import NetworkConfig, OrderedTransformer
from paracore.text.codecs import TokenCodec

_SIZES = {
    "characters": len,
    "words": lambda spelling: int(spelling[:1] == b" " and spelling[1:2].isalnum()),
}


class LengthModel(Writer[Job]):
    """A length in words becomes one in `spec["unit"]` at the source's own rate."""

    buckets = FEW_BUCKETS

    def __init__(self, spec: dict[str, Any], vocabulary_model: bytes):
        if spec["unit"] not in _SIZES:
            raise InputError(f"the unit must be {' or '.join(_SIZES)}, not {spec['unit']!r}")
        self.spec, codec = spec, TokenCodec(vocabulary_model)
        self._sizes = tuple(map(_SIZES[spec["unit"]], codec.spellings))  # type: ignore[arg-type]
        if spec["kind"] == "lenemb":
            super().__init__(codec, CopyLstm(LstmConfig.from_spec(spec, piece_sizes=self._sizes)))
        else:
            plain = NetworkConfig.from_spec(spec)
            config = dataclasses.replace(plain, use_order=False, piece_sizes=self._sizes)
            super().__init__(codec, OrderedTransformer(config))

    def size(self, pieces: Sequence[int]) -> int:
        return sum(self._sizes[piece] for piece in pieces)

    def expected_words(self, job: Job) -> int:
        return job.words_asked

    def inputs(self, job: Job) -> dict[str, list[int]]:
        ids, words = self.codec.encode(job.sentence), len(job.sentence.text.split())
        wanted = self.size(ids) * (self.expected_words(job) or words) / words
        return {"ids": ids, "wanted": [round(wanted)]}
