"""A sequence-to-sequence model that writes sentences, as REAP and CPGN do."""

import abc
import dataclasses
import functools
from collections.abc import Mapping, Sequence, Set
from typing import Any, TypeVar

import numpy as np
from flax import linen as nn

from paracore.runtime import batching
from paracore.search.beam import Search
from paracore.search.decoder import Decoder, Hypothesis
from paracore.search.diverse import Diverse
from paracore.search.hard_constraints import HardConstraints
from paracore.search.hard_controls import HardControls
from paracore.search.logit_bias import LogitBias
from paracore.search.seq2seq import Seq2Seq
from paracore.text.codecs import Codec
from paracore.text.style import Sentence


@dataclasses.dataclass(frozen=True)
class Job:
    """One sentence to write anew. Each model family adds the fields that steer its network.

    Attributes:
        logit_bias: What to add to the scores of some of its words, in nats.
        hard_controls: What the search enforces, in the model's terms.
        bannable: The words of which one may be banned, so that the model must reword it.
        ban_rank: Which of those to ban, counted from the one least likely to be copied.
        shown_order: The order to report with the output, or None if the model chooses one.
        rules: SOW's rules behind that order.
    """

    sentence: Sentence
    _: dataclasses.KW_ONLY
    logit_bias: Mapping[str, float] = dataclasses.field(default_factory=dict)
    hard_controls: HardControls = dataclasses.field(default_factory=HardControls)
    bannable: Set[str] = frozenset()
    ban_rank: int | None = None
    seed: int = 0
    opens_with_name: bool = False
    shown_order: Sequence[int] | None = ()
    rules: Sequence[str] = ()

    def copying(self) -> "Job":
        """Returns the job of writing the same sentence in its own order, with no controls."""
        return Job(self.sentence)


J = TypeVar("J", bound=Job)


class TextModel(Seq2Seq[J]):
    """A subclass supplies `inputs`. To score given texts, its network has a `log_probs` method."""

    def __init__(self, codec: Codec, network: nn.Module):
        super().__init__(network)
        self.codec, self.start_id, self.end_id = codec, codec.start_id, codec.end_id
        self._decoders: dict[tuple[bool, Search], Decoder] = {}

    @abc.abstractmethod
    def inputs(self, job: J) -> dict[str, list[int]]:
        """Returns the sequences that the network reads, in training and in decoding alike."""

    def expected_words(self, job: J) -> int:
        """Returns the length that the model has been told to write, or else 0."""
        return 0

    @property
    def identity(self) -> str:
        return f"{super().identity} {self.codec.digest}"

    @functools.cached_property
    def _hard_constraints(self) -> HardConstraints:
        return HardConstraints(self.codec)

    def _decoder_for(self, job: J, search: Search) -> Decoder:
        key, banned = (bool(job.hard_controls), search), self.codec.never_written
        if key not in self._decoders:
            if job.hard_controls:
                self._decoders[key] = self._new_decoder(self._hard_constraints)
            else:
                soft = Diverse(banned, search.beams) if search.diverse else LogitBias[Any](banned)
                self._decoders[key] = self._new_decoder(soft)
        return self._decoders[key]

    def _biases(self, job: J, source: list[int]) -> dict[int, float]:
        """Puts each logit bias on its word's first subword, unless other source words share it."""
        biases = {}
        for word, bias in job.logit_bias.items():
            for form in (word, word.lower(), word.capitalize()):
                first = self.codec.first_subword(form)
                if source.count(first) <= job.sentence.words.count(form):
                    biases[first] = bias
        return biases

    def _limit(self, job: J, source: list[int]) -> int:
        controls, text = job.hard_controls, job.sentence.text
        words = max(self.expected_words(job), controls.length[0] if controls.length else 0)
        required = sum(len(self.codec.subwords_of(word)) for word in controls.new_words(text))
        return (len(source) + max(words - len(text.split()), 0) + required) * 4 // 3 + 6

    def example(self, job: J) -> dict[str, Any]:
        source = self.codec.encode(job.sentence)
        biases = self._biases(job, source)
        searched = {
            "limit": self._limit(job, source),
            "source": source,
            "seed": job.seed,
            "biased": np.array(list(biases), np.int32),
            "biases": np.array(list(biases.values()), np.float32),
        }
        if job.hard_controls:
            searched |= self._hard_constraints.example(job.hard_controls, job.sentence)
        return dict(**self.inputs(job), **searched)  # Unlike `|`, this refuses a shared name.

    def generate(self, jobs: Sequence[J], search: Search) -> list[list[Hypothesis]]:
        """Returns each job's hypotheses with their `text`."""

        def spelt(job: J, hypothesis: Hypothesis) -> Hypothesis:
            text = self.codec.decode(hypothesis.ids, job.sentence, job.opens_with_name)
            return dataclasses.replace(hypothesis, text=text)

        searched = zip(jobs, self.search(jobs, search), strict=True)
        return [[spelt(job, hypothesis) for hypothesis in found] for job, found in searched]

    @functools.cached_property
    def _log_probs(self) -> batching.BatchedFunction:
        def log_probs(params: Any, batch: Any) -> Any:
            return self.network.apply({"params": params}, batch, method="log_probs")

        return batching.BatchedFunction(log_probs, 512, self.buckets, f"rescore {self.identity}")

    def subword_log_probs(self, asked: Sequence[tuple[J, str]]) -> list[list[float]]:
        """Scores each subword of each natural text, as the answer to its job."""
        examples = [{**self.inputs(job), "targets": self.codec.encode_text(t)} for job, t in asked]
        found = self._log_probs(self._weights, self.completed(examples))
        return [own[: len(e["targets"])].tolist() for e, own in zip(examples, found, strict=True)]
