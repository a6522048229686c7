"""What REAP and CPGN have in common as models: jobs go in, and drafts come out."""

import abc
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from flax import linen as nn

from paracore import batching, devices
from paracore.decoding.decoder import Decoder, Hypothesis
from paracore.decoding.demands import Demands
from paracore.decoding.diverse import Diverse
from paracore.decoding.hard import HardConstraints
from paracore.decoding.interfaces import FlaxStepModel, StepModel
from paracore.decoding.penalties import PiecePenalty
from paracore.decoding.search import Search
from paracore.nn.layout import for_inference
from paracore.text.codecs import Codec
from paracore.text.style import Sentence

FEW_BUCKETS = (32, 64, 128, 256, 512)  # For searches that are slow to compile.


@dataclasses.dataclass(frozen=True)
class Job:
    """A sentence to write anew. `logit_bias` makes some of its words less likely, in nats."""

    sentence: Sentence
    _: dataclasses.KW_ONLY
    logit_bias: Mapping[str, float] = dataclasses.field(default_factory=dict)
    demands: Demands = dataclasses.field(default_factory=Demands)  # The search enforces these.
    seed: int = 0
    opens_with_name: bool = False

    def copying(self) -> "Job":
        """The job of writing the same sentence in its own order, with nothing else asked."""
        return Job(self.sentence)


class Draft(NamedTuple):
    text: str  # Natural text, with the job's placeholders.
    score: float  # The mean log-probability of its pieces.


J = TypeVar("J", bound=Job)


class Writer(abc.ABC, Generic[J]):
    buckets: Sequence[int] = batching.BUCKETS
    pieces_per_batch = 4096  # On each device, over all beams.

    def __init__(self, codec: Codec, network: nn.Module):
        self.codec, self.network = codec, network
        self._decoders: dict[tuple[bool, Search], Decoder] = {}

    def step_model(self) -> StepModel:
        return FlaxStepModel(self.network, self.codec.start_id, self.codec.end_id)

    @property
    def identity(self) -> str:
        """Of all that a compiled program takes from this writer, beside its weights."""
        return f"{type(self)} {self.network!r} {self.codec.digest}"

    @functools.cached_property
    def _rescore(self) -> batching.BatchedFunction:
        return batching.BatchedFunction(
            self._log_probs, 512, FEW_BUCKETS, f"rescore {self.identity}"
        )

    @functools.cached_property
    def _hard(self) -> HardConstraints:
        return HardConstraints(self.codec)

    def _decoder(self, bound: bool, search: Search) -> Decoder:
        if (bound, search) not in self._decoders:
            banned = self.codec.never_written
            free = Diverse(banned, search.beams) if search.diverse else PiecePenalty(banned)
            constraint, buckets = (self._hard, FEW_BUCKETS) if bound else (free, self.buckets)
            decoder = Decoder(
                self.step_model(),
                constraint,
                self.pieces_per_batch,
                buckets,
                identity=self.identity,
            )
            self._decoders[bound, search] = decoder
        return self._decoders[bound, search]

    @abc.abstractmethod
    def inputs(self, job: J) -> dict[str, list[int]]: ...

    def use(self, params: dict[str, Any], precision: str = "float32") -> None:
        self._weights = devices.replicate(for_inference(params, precision))

    def completed(self, examples: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Adds whatever is best worked out for many examples together."""
        return examples

    def expected_words(self, job: J) -> int:
        """A length that the model has been told to write, if any."""
        return 0

    def example(self, job: J) -> dict[str, Any]:
        """The decoder's example for a job."""
        penalties: dict[int, float] = {}
        source = self.codec.encode(job.sentence)
        for word, bias in job.logit_bias.items():
            for form in (word, word.lower(), word.capitalize()):
                # A bias acts on the first subword, which must not stand in other words too.
                first = self.codec.first_subword(form)
                if source.count(first) <= job.sentence.words.count(form):
                    penalties[first] = -bias
        words = max(self.expected_words(job), job.demands.length[0] if job.demands.length else 0)
        more = max(words - len(job.sentence.text.split()), 0) + sum(
            len(self.codec.pieces_of(word)) for word in job.demands.new_words(job.sentence.text)
        )
        return {
            **self.inputs(job),
            **(self._hard.example(job.demands, job.sentence) if job.demands else {}),
            "limit": (len(source) + more) * 4 // 3 + 6,
            "source": source,
            "seed": job.seed,
            "penalised": np.array(list(penalties), np.int32),
            "penalties": np.array(list(penalties.values()), np.float32),
        }

    def search(self, jobs: Sequence[J], search: Search) -> list[list[Hypothesis]]:
        found: dict[int, list[Hypothesis]] = {}
        for bound in {bool(job.demands) for job in jobs}:
            examples = {i: self.example(j) for i, j in enumerate(jobs) if bool(j.demands) == bound}
            decoded = self._decoder(bound, search)(
                self._weights, self.completed(list(examples.values())), search
            )
            found |= dict(zip(examples, decoded, strict=True))
        return [found[index] for index in range(len(jobs))]

    def write(self, jobs: Sequence[J], search: Search) -> list[list[Draft]]:
        return [
            [
                Draft(self.codec.decode(h.ids, job.sentence, job.opens_with_name), h.mean_log_prob)
                for h in found
            ]
            for job, found in zip(jobs, self.search(jobs, search), strict=True)
        ]

    def _log_probs(self, params: Any, batch: Any) -> Any:
        return self.network.apply({"params": params}, batch, method="log_probs")

    def subword_log_probs(self, asked: Sequence[tuple[J, str]]) -> list[list[float]]:
        """Of each natural text, as the answer to its job."""
        examples = [{**self.inputs(job), "targets": self.codec.encode_text(t)} for job, t in asked]
        found = self._rescore(self._weights, self.completed(examples))
        return [own[: len(e["targets"])].tolist() for e, own in zip(examples, found, strict=True)]
