"""The `paraphrase` method, which every public model object has."""

import abc
import functools
from collections.abc import Iterable, Sequence
from typing import Any

from paracore.errors import InputError, attempt, skipping_errors
from paracore.pipeline import requests
from paracore.pipeline.controls import CONTROLS
from paracore.runtime.batching import chunks
from paracore.types import Options, Request, Result, result_of


class BaseParaphraser(abc.ABC):
    @abc.abstractmethod
    def serve(
        self, checked: Sequence[requests.Checked], options: Options
    ) -> list[Result | InputError]:
        """Returns a result or an error for each request of a chunk whose controls are parsed."""

    def run(self, asked: Iterable[Request], options: Options) -> list[Result]:
        """Returns one result for each request, in order."""
        results: list[Result] = []
        for chunk in chunks(asked):
            checked = [attempt(requests.checked, request) for request in chunk]
            outcomes = skipping_errors(functools.partial(self.serve, options=options), checked)
            results += map(result_of, chunk, outcomes)
        return results

    def paraphrase(
        self,
        texts: str | Request | Iterable[str | Request],
        *,
        num: int = 5,
        seed: int = 0,
        nofilter: bool = False,
        nohard: bool = False,
        beam: int | None = None,
        top_k: int | None = None,
        **controls: Any,
    ) -> list[Result]:
        """Returns one result for each text, in order. A text that cannot be served gets an `error`.

        Args:
            texts: Sentences or paragraphs, or requests with their own controls.
            num: The most paraphrases of each text.
            seed: The seed of any sampling, and of which words each candidate tries to change.
            nofilter: Return the best candidate of each order or request, whatever its quality.
            nohard: Leave `length`, `include`, `exclude` and `protect` to the model alone.
            beam: The width of the beam search: by default 2, or 4 under those controls.
            top_k: Sample from this many likeliest subwords, in place of beam search.
            **controls: Any controls of `Request`. They apply to each text that lacks its own.
        """
        if unknown := controls.keys() - CONTROLS.keys():
            raise TypeError(f"{min(unknown)!r} is no control; choose among {', '.join(CONTROLS)}")
        options = Options(num, seed, nofilter, nohard, beam, top_k)
        return self.run(requests.as_requests(texts, controls), options)
