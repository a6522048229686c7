"""REAP: writes a sentence anew in a given order. The paper's model, and the one on T5."""

import abc
import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paracore import batching, devices
from paracore.decoding.decoder import Decoder
from paracore.decoding.interfaces import FlaxStepModel
from paracore.decoding.penalties import PiecePenalty
from paracore.decoding.search import Search
from paracore.nn import lora, t5
from paracore.nn.layers import Array, cross_entropy
from paracore.syntax import orders
from paracore.text import placeholders, style, vocabulary
from paracore.text.style import Sentence
from paracore.text.t5_pieces import T5Pieces
from paracore.text.tokens import plain_form
from paracore.training import storage
from sowreap_jax.network import NetworkConfig, OrderedTransformer

WEIGHTS = Path(__file__).parent / "weights" / "reap_t5"
_OVERLAP_LEVELS = (0.8, 0.65, 0.5)


def wording_level(overlap: float) -> int:
    """From 0, for a pair in nearly the same words, to 3."""
    return sum(overlap < bound for bound in _OVERLAP_LEVELS)


@dataclasses.dataclass(frozen=True)
class Job:
    """A sentence to write. `pushes` maps words to a bonus, in nats, or a penalty."""

    sentence: Sentence
    order: orders.Order | None
    wording: int = 1
    pushes: Mapping[str, float] = dataclasses.field(default_factory=dict)
    seed: int = 0
    opens_with_name: bool = False


@dataclasses.dataclass(frozen=True)
class Draft:
    text: str  # Natural text, with the job's placeholders.
    score: float  # The mean log-probability of its pieces.
    log_prob: float  # Their sum.


class Reap(abc.ABC):
    uses_order = True
    _decoder: Decoder

    @abc.abstractmethod
    def inputs(self, job: Job) -> dict[str, list[int]]: ...

    @abc.abstractmethod
    def targets(self, sentence: Sentence) -> list[int]:
        """The sentence's pieces and the end marker."""

    @abc.abstractmethod
    def _text(self, ids: Sequence[int], job: Job) -> str: ...

    @abc.abstractmethod
    def mask(self, sentence: Sentence) -> placeholders.Masked: ...

    def use(self, params: dict[str, Any]) -> None:
        self._weights = devices.replicate(params)

    def example(self, job: Job) -> dict[str, Any]:
        """The decoder's example for a job."""
        penalties: dict[int, float] = {}
        source = self.targets(job.sentence)
        for word, push in job.pushes.items():
            first, *rest, _ = self.targets(Sentence((word,), (False,)))
            # A push acts on the first piece, which must not stand for other words too.
            if source.count(first) == 1 if push < 0 else not rest and first not in source:
                penalties[first] = -push
        return {
            **self.inputs(job),
            "limit": len(source) * 4 // 3 + 6,
            "seed": job.seed,
            "penalised": np.array(list(penalties), np.int32),
            "penalties": np.array(list(penalties.values()), np.float32),
        }

    def write(self, jobs: Sequence[Job], search: Search) -> list[list[Draft]]:
        found = self._decoder(self._weights, [self.example(job) for job in jobs], search)
        return [
            [Draft(self._text(h.ids, job), h.mean_log_prob, h.log_prob) for h in hypotheses]
            for job, hypotheses in zip(jobs, found, strict=True)
        ]

    def fluency(self, drafts: Sequence[tuple[Job, Draft]]) -> list[float]:
        """Log-probabilities by which to rank drafts written under different orders."""
        return [draft.log_prob for _, draft in drafts]


class PaperReap(Reap):
    """Reads and writes lower-cased tokens; case comes back from the source."""

    def __init__(self, spec: dict[str, Any], vocabulary_model: bytes):
        self.vocabulary = vocabulary.Vocabulary(vocabulary_model)
        self.network = OrderedTransformer(NetworkConfig.from_spec(spec))
        self.uses_order = self.network.config.use_order
        banned = [vocabulary.PAD, vocabulary.BOS, vocabulary.UNKNOWN, vocabulary.X, vocabulary.Y]
        model = FlaxStepModel(self.network, vocabulary.BOS, vocabulary.EOS)
        self._decoder = Decoder(model, PiecePenalty(banned))

    def inputs(self, job: Job) -> dict[str, list[int]]:
        words = job.sentence.words
        ids, ranks = [vocabulary.BOS], [0]
        for word, rank in zip(words, job.order or orders.identity(len(words)), strict=True):
            pieces = self.vocabulary.pieces(word)
            ids += pieces
            ranks += [rank] * len(pieces)
        return {"ids": [*ids, vocabulary.EOS], "order": [*ranks, len(words) + 1]}

    def targets(self, sentence: Sentence) -> list[int]:
        return [
            *(p for word in sentence.words for p in self.vocabulary.pieces(word)),
            vocabulary.EOS,
        ]

    def _text(self, ids: Sequence[int], job: Job) -> str:
        first, *rest = map(plain_form, job.sentence.words)
        keeps_case = job.opens_with_name or first == "I" or not first.istitle()
        cased = {word.lower(): word for word in [first] * keeps_case + rest}
        words = [cased.get(str(word), str(word)) for word in self.vocabulary.words(ids)]
        return style.join(words, style.natural_spaces(words))

    def mask(self, sentence: Sentence) -> placeholders.Masked:
        return placeholders.Masked(sentence, {})  # Its vocabulary spells anything.


class T5Reap(Reap):
    """Reads a tag for how much to reword, the sentence, and its words in the wanted order."""

    def __init__(self, spec: dict[str, Any]):
        self.network, self.base = t5.load_t5(spec["base"])
        self.pieces = T5Pieces(spec["base"])
        model = FlaxStepModel(self.network, t5.PAD, t5.EOS)
        self._decoder = Decoder(model, PiecePenalty(self.pieces.never_written), output_share=0.8)
        self._rescore = batching.BatchedFunction(self._log_prob, pieces_per_batch=512)

    def use(self, params: dict[str, Any]) -> None:
        super().use(lora.merge(self.base, params))

    def inputs(self, job: Job) -> dict[str, list[int]]:
        ids = [self.pieces.tag(job.wording), *self.targets(job.sentence)]
        if job.order is not None:
            # Where a comma lands in an order is mostly chance, so the model places them itself.
            words = [w for w in orders.rearranged(job.sentence.words, job.order) if w != ","]
            ids += self.targets(Sentence(tuple(words), tuple(style.natural_spaces(words))))
        return {"ids": ids}

    def targets(self, sentence: Sentence) -> list[int]:
        return [*self.pieces.encode(sentence.text), t5.EOS]

    def _text(self, ids: Sequence[int], job: Job) -> str:
        return self.pieces.decode(ids)

    def mask(self, sentence: Sentence) -> placeholders.Masked:
        return placeholders.mask(sentence, self.pieces.can_write)

    def _log_prob(self, params: Any, batch: Any) -> Array:
        network = self.network.bind({"params": params})
        targets = batch["targets"]
        losses = cross_entropy(network.logits(network(batch["ids"], targets)), targets)
        return -(losses * (targets != t5.PAD)).sum(1)

    def fluency(self, drafts: Sequence[tuple[Job, Draft]]) -> list[float]:
        """Rescores with no order given, since a bad order is no excuse for bad English."""
        examples = [
            {
                **self.inputs(Job(job.sentence, None)),
                "targets": [*self.pieces.encode(draft.text), t5.EOS],
            }
            for job, draft in drafts
        ]
        return [float(total) for total in self._rescore(self._weights, examples)]


def load_reap(folder: Path | None = None) -> Reap:
    stored = storage.load_model(folder or WEIGHTS, kinds=("reap", "reap_t5"))
    if stored.spec["kind"] == "reap_t5":
        reap: Reap = T5Reap(stored.spec)
    else:
        reap = PaperReap(stored.spec, stored.required_vocabulary())
    reap.use(stored.params)
    return reap
