"""The baseline that takes all of a sentence's outputs from a single search."""

from collections.abc import Sequence

from paracore.errors import InputError
from paracore.pipeline.controls import Controls, enforced
from paracore.pipeline.decode import FREE_BEAM
from paracore.pipeline.pool import Pool
from paracore.pipeline.propose import Rounds
from paracore.pipeline.run import Pipeline
from paracore.search.beam import Search
from paracore.syntax import orders
from paracore.types import Options, Request


class NBest(Pipeline):
    """Decodes only the first job of another pipeline, in the source's order if none is given."""

    def __init__(self, inner: Pipeline, diverse: bool):
        super().__init__(inner.model, inner.tools)
        self._inner, self._diverse = inner, diverse

    def check(self, request: Request, controls: Controls) -> None:
        self._inner.check(request, controls)
        if self._diverse and enforced(controls):
            raise InputError("diverse decoding takes no length, include, exclude or protect")

    def propose(self, pools: Sequence[Pool]) -> list[Rounds]:
        for pool in pools:
            pool.controls.setdefault("order", orders.identity(len(pool.parse.tokens)))
        return [[next(iter(rounds))[:1]] for rounds in self._inner.propose(pools)]

    def search(self, options: Options, is_controlled: bool) -> Search:
        beams = options.num if options.top_k else max(options.num, options.beam or FREE_BEAM)
        return Search(beams, options.num, options.top_k, diverse=self._diverse)
