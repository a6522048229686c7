"""The paper's CPGN, which reads a sequence of ids for the source and for each constraint."""

from typing import Any

from cpgn_jax.constraints import ConstraintType, types_named
from cpgn_jax.job import CpgnJob, CpgnModel
from paracore.nn.copy_lstm import Channel, CopyLstm, LstmConfig
from paracore.text.codecs import TokenCodec
from paracore.text.style import Sentence
from paracore.text.vocabulary import PAD


class LstmCpgn(CpgnModel):
    def __init__(self, spec: dict[str, Any], vocabulary_model: bytes | None):
        self.spec, self.kinds = spec, types_named(spec["constraints"])
        channels = tuple(Channel(k.name, k.symbols, k.is_scalar, k.has_words) for k in self.kinds)
        codec = TokenCodec(vocabulary_model)
        network = self._build_network(LstmConfig.from_spec(spec, channels=channels), codec)
        super().__init__(codec, network)

    def _build_network(self, config: LstmConfig, codec: TokenCodec) -> CopyLstm:
        return CopyLstm(config)

    def _ids(self, kind: ConstraintType[Any], value: Any) -> list[int]:
        ids = []
        for member in (member for group in kind.encode(value) for member in group):
            if isinstance(member, int):
                ids.append(1 + member)
            else:
                ids += [1 + kind.symbols + p for p in self.codec.encode(Sentence.of(member))[:-1]]
        return ids

    def inputs(self, job: CpgnJob) -> dict[str, list[int]]:
        return {"ids": self.codec.encode(job.sentence)} | {
            kind.name: self._ids(kind, job.values[kind.name]) if kind.name in job.values else [PAD]
            for kind in self.kinds
        }
