"""REAP, which rewrites a sentence in a given order: the paper's model and the one built on T5."""

import dataclasses
from typing import Any

from flax import linen as nn

from paracore.nn import t5
from paracore.nn.ordered_transformer import NetworkConfig, OrderedTransformer
from paracore.search.pre_encoded import PreEncodedModel
from paracore.search.text_model import Job, TextModel
from paracore.syntax import orders
from paracore.text import style, vocabulary
from paracore.text.codecs import T5Codec, TokenCodec
from paracore.text.manner import Manner
from paracore.text.style import Sentence


@dataclasses.dataclass(frozen=True)
class ReapJob(Job):
    order: orders.Order | None
    wording: int = 1

    def copying(self) -> "ReapJob":
        return ReapJob(self.sentence, orders.identity(len(self.sentence.words)))

    def describe(self) -> str:
        return " ".join(orders.rearranged(self.sentence.words, self.order or ()))


class Reap(TextModel[ReapJob]):
    """The base class of every kind of REAP."""

    uses_order, uses_wording = True, False


class PaperReap(Reap):
    def __init__(self, spec: dict[str, Any], vocabulary_model: bytes | None):
        super().__init__(TokenCodec(vocabulary_model), self.build_network(spec))
        self.uses_order = spec.get("use_order", True)

    @staticmethod
    def build_network(spec: dict[str, Any]) -> nn.Module:
        return OrderedTransformer(NetworkConfig.from_spec(spec))

    def inputs(self, job: ReapJob) -> dict[str, list[int]]:
        words = job.sentence.words
        ids, ranks = [vocabulary.BOS], [0]
        for word, rank in zip(words, job.order or orders.identity(len(words)), strict=True):
            subwords = self.codec.subwords_of(word)
            ids += subwords
            ranks += [rank] * len(subwords)
        return {"ids": [*ids, vocabulary.EOS], "order": [*ranks, len(words) + 1]}


class T5Reap(Reap, PreEncodedModel[ReapJob]):
    """Reads a tag for how much to reword, the sentence, and its words in the wanted order.

    With `identity_tags`, other tags ask for the source's own order, which halves the input; a job
    with no order then asks for any new one.
    """

    codec: T5Codec
    uses_wording = True

    def __init__(self, spec: dict[str, Any], vocabulary_model: bytes | None = None):
        network, self.base = t5.load_t5(spec["base"])
        super().__init__(T5Codec(spec["base"]), network)
        self.identity_tags = spec.get("identity_tags", False)

    def inputs(self, job: ReapJob) -> dict[str, list[int]]:
        is_tagged = self.identity_tags and job.order == orders.identity(len(job.sentence.words))
        tag = self.codec.vocabulary.tag(Manner(job.wording, is_tagged).tag)
        ids = [tag, *self.codec.encode(job.sentence)]
        if job.order is not None and not is_tagged:
            # Where a comma lands in an order is mostly chance, so the model places them itself.
            words = [w for w in orders.rearranged(job.sentence.words, job.order) if w != ","]
            ids += self.codec.encode(Sentence(tuple(words), tuple(style.natural_spaces(words))))
        return {"ids": ids}
