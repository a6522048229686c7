"""The one wrapper around a sequence-to-sequence network: jobs go in, and hypotheses come out."""

import abc
import collections
import functools
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from flax import linen as nn

from paracore.nn.layout import for_inference
from paracore.nn.merging import merged
from paracore.runtime import devices
from paracore.search.beam import Search
from paracore.search.decoder import Decoder, Hypothesis
from paracore.search.interfaces import FlaxStepModel, SearchConstraint, StepModel
from paracore.text.vocabulary import BOS, EOS

J = TypeVar("J")  # A job is whatever the model needs in order to write one output.


class Seq2Seq(abc.ABC, Generic[J]):
    """A subclass supplies a network with `start` and `step` methods, and each job's example.

    If it has the `base` weights of a pretrained network, its own weights are an adapter for them.
    """

    start_id, end_id = BOS, EOS
    buckets: Sequence[int] = (32, 64, 128, 256, 512)  # They are few, as a search compiles slowly.
    subwords_per_batch = 4096  # The most subwords in one device's batch, counting all beams.
    most_hypotheses: int | None = None  # The most rows in it, counted likewise.
    base: Any = None

    def __init__(self, network: nn.Module):
        self.network = network

    @abc.abstractmethod
    def example(self, job: J) -> dict[str, Any]:
        """Returns the network's inputs, and a `limit` on the output's subwords."""

    def completed(self, examples: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Returns the examples with any fields that are best computed for many at once."""
        return examples

    def step_model(self) -> StepModel:
        return FlaxStepModel(self.network, self.start_id, self.end_id)

    @property
    def identity(self) -> str:
        """Names all that a compiled function takes from this model, apart from its weights."""
        return f"{type(self)} {self.network!r}"

    def set_weights(
        self, params: dict[str, Any], precision: str = "float32", base_name: str | None = None
    ) -> None:
        """Sets the weights. Given the name of their base, the merged ones are cached on disk."""
        self._weights = devices.replicate(
            merged(self.base, params, precision, base_name)
            if self.base
            else for_inference(params, precision)
        )

    def share_weights(self, other: "Seq2Seq[Any]") -> None:
        self._weights, self.most_hypotheses = other._weights, other.most_hypotheses

    def _new_decoder(self, constraint: SearchConstraint[Any]) -> Decoder:
        sizes = self.subwords_per_batch, self.buckets
        return Decoder(self.step_model(), constraint, *sizes, self.identity, self.most_hypotheses)

    @functools.cached_property
    def _plain_decoder(self) -> Decoder:
        return self._new_decoder(SearchConstraint())

    def _decoder_for(self, job: J, search: Search) -> Decoder:
        return self._plain_decoder

    def search(self, jobs: Sequence[J], search: Search) -> list[list[Hypothesis]]:
        """Returns each job's finished hypotheses, best first."""
        places = collections.defaultdict(list)
        for index, job in enumerate(jobs):
            places[self._decoder_for(job, search)].append(index)
        found: dict[int, list[Hypothesis]] = {}
        for decoder, own in places.items():
            examples = self.completed([self.example(jobs[index]) for index in own])
            found.update(zip(own, decoder(self._weights, examples, search), strict=True))
        return [found[index] for index in range(len(jobs))]
