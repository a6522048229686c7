"""The decoder that turns lists of examples into hypotheses, batched over the local devices."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from paracore.errors import InputError
from paracore.runtime import batching
from paracore.search.beam import Search, run_search
from paracore.search.interfaces import Array, SearchConstraint, StepModel

_IDLE_HYPOTHESES = 14  # On a CPU, reading a step's weights costs as much as this many hypotheses.


@dataclasses.dataclass(frozen=True)
class Hypothesis:
    ids: tuple[int, ...]  # The subwords, without the end marker.
    log_prob: float  # The sum over the subwords and the end marker.
    text: str = ""  # `TextModel.generate` fills it in: natural text, with the job's placeholders.

    @property
    def mean_log_prob(self) -> float:
        return self.log_prob / (len(self.ids) + 1)


class Decoder:
    """An example holds the model's inputs, a `limit` on output subwords and, to sample, a `seed`.

    A bucket has room for outputs as long as its width. A batch has at most `subwords_per_batch`
    and `most_hypotheses`, over all its beams. Given the `identity` of the model and its vocabulary,
    JAX traces are cached between runs.
    """

    def __init__(
        self,
        model: StepModel,
        constraint: SearchConstraint | None = None,
        subwords_per_batch: int = 4096,
        buckets: Sequence[int] = batching.BUCKETS,
        identity: str | None = None,
        most_hypotheses: int | None = None,
    ):
        self._identity = f"{identity} {type(constraint)}" if identity else None
        self._model, self._constraint = model, constraint or SearchConstraint()
        self._subwords, self._buckets = subwords_per_batch, buckets
        self._hypotheses = most_hypotheses
        self._compiled: dict[Search, batching.BatchedFunction] = {}

    def _search(self, search: Search, params: Any, batch: Any) -> tuple[Array, ...]:
        length = batch["room"].shape[1]
        return tuple(run_search(self._model, self._constraint, search, params, batch, length))

    def __call__(
        self, replicated_params: Any, examples: Sequence[batching.Example], search: Search
    ) -> list[list[Hypothesis]]:
        """Returns each example's finished hypotheses, best first. None is ever truncated."""
        if not 1 <= search.results <= search.beams:
            raise InputError(f"cannot get {search.results} results from {search.beams} beams")
        if search not in self._compiled:
            self._compiled[search] = batching.BatchedFunction(
                functools.partial(self._search, search),
                self._subwords // search.beams,
                self._buckets,
                f"{self._identity} {search}" if self._identity else None,
                _IDLE_HYPOTHESES / search.beams,
                max(self._hypotheses // search.beams, 1) if self._hypotheses else None,
            )
        # A batch runs until its longest output ends, so like limits go together.
        order = sorted(range(len(examples)), key=lambda index: -examples[index]["limit"])
        # `room` puts each example in a bucket that is wide enough for its output.
        sized = [{**examples[index], "room": [0] * examples[index]["limit"]} for index in order]
        found = dict(zip(order, self._compiled[search](replicated_params, sized), strict=True))
        return [
            [
                Hypothesis(
                    tuple(tokens[: np.argmax(tokens == self._model.end_id)].tolist()), float(total)
                )
                for tokens, rank, total in zip(*found[index], strict=True)
                if rank > -np.inf
            ][: search.beams if search.top_k else search.results]
            for index in range(len(examples))
        ]
