"""Drives the steps from checked requests to results, for any model family."""

import abc
import functools
from collections.abc import Callable, Sequence
from typing import Any

from paracore.errors import InputError, isolating_errors, skipping_errors
from paracore.pipeline import choose, decode, join, judge, rebalance, recombine, share, split
from paracore.pipeline.base import BaseParaphraser
from paracore.pipeline.controls import CONTROLS, Controls, enforced
from paracore.pipeline.pool import Pool
from paracore.pipeline.propose import Rounds
from paracore.pipeline.requests import Checked
from paracore.pipeline.tools import Tools
from paracore.search.beam import Search
from paracore.search.text_model import TextModel
from paracore.syntax.parser import Parse, check_length
from paracore.syntax.templates import Template
from paracore.text import language
from paracore.text.style import Style
from paracore.types import Options, Request, Result

_EXEMPLAR_DEPTH = 3

Second = Callable[[], "Pipeline"]
_Begun = tuple[Request, list[Pool]]


class Pipeline(BaseParaphraser):
    """A model family supplies its name and `propose`. The other steps are the same for all."""

    family: str

    def __init__(self, model: TextModel[Any], tools: Tools):
        self.model, self.tools = model, tools
        tools.load_all()

    @abc.abstractmethod
    def propose(self, pools: Sequence[Pool]) -> list[Rounds]:
        """Returns the rounds of jobs for each sentence."""

    def search(self, options: Options, is_controlled: bool) -> Search:
        return decode.usual_search(options, is_controlled)

    def check(self, request: Request, controls: Controls) -> None:
        """Raises an `InputError` if this model cannot serve the request."""
        for name in controls:
            if not CONTROLS[name].is_served_by(self.family):
                able = " or ".join(CONTROLS[name].models)
                raise InputError(f"this model cannot serve {name}; the model {able} can")
        for word in enforced(controls).new_words(request.text):
            if not self.model.codec.can_write(word):
                raise InputError(f"include asks for {word!r}, whose letters the model cannot write")

    def describe(self, pools: Sequence[Pool]) -> None:
        """Fills in the chosen candidates' fields that users see but choosing did not need."""
        unmeasured = [(pool, c) for pool in pools if not pool.is_analysed for c in pool.chosen]
        judge.measure_similarity(unmeasured, self.tools)

    def serve(
        self, checked: Sequence[Checked], options: Options, second: Second | None = None
    ) -> list[Result | InputError]:
        """`second` loads another family, which goes on where hard controls leave this one short."""
        outcomes = isolating_errors(functools.partial(self._begin, options=options), checked)
        begun = [own for own in outcomes if not isinstance(own, InputError)]
        short = [pool for _, pools in begun for pool in pools if choose.needs_another_model(pool)]
        if second and short:  # What it cannot serve keeps the candidates that it has.
            isolating_errors(functools.partial(second().fill, options=options), short)
        return skipping_errors(functools.partial(isolating_errors, self._finish), outcomes)

    def _begin(self, checked: Sequence[Checked], options: Options) -> list[_Begun]:
        by_request = self._split(checked, options)
        self.fill([pool for own in by_request for pool in own if pool.is_decoded], options)
        return [(request, own) for (request, _), own in zip(checked, by_request, strict=True)]

    def _finish(self, begun: Sequence[_Begun]) -> list[Result]:
        begun = [(r, rebalance.rebalanced(r, own, self.tools)) for r, own in begun]
        pools = [pool for _, own in begun for pool in own]
        decode.score_recombined(self.model, pools)
        self.describe(pools)
        return [join.join(*both) for both in begun]

    def fill(self, pools: Sequence[Pool], options: Options) -> Sequence[Pool]:
        """Decodes, judges and chooses, round by round, and returns the same pools."""
        rounds = dict(zip(pools, map(iter, self.propose(pools)), strict=True))
        while jobs := {pool: own for pool, left in rounds.items() if (own := next(left, None))}:
            asked, found = [(pool, job) for pool, own in jobs.items() for job in own], []
            for is_controlled in (False, True):
                alike = [both for both in asked if decode.is_controlled(*both) == is_controlled]
                found += decode.decode(self.model, alike, self.search(options, is_controlled))
            judge.judge(found, self.tools)
            judge.judge(recombine.recombined(found, self.tools.judge), self.tools)
            for pool in jobs:
                pool.first_job = pool.first_job or jobs[pool][0]
                pool.chosen = pool.passed
                if not options.nofilter:
                    pool.chosen = choose.choose(
                        pool.passed, pool.source, options.num, pool.strength
                    )
            rounds = {pool: rounds[pool] for pool in jobs if choose.falls_short(pool)}
        return pools

    def _split(self, checked: Sequence[Checked], options: Options) -> list[list[Pool]]:
        """Makes a pool for each sentence of each request. All sentences are parsed together."""
        for request, controls in checked:
            self.check(request, controls)
        segments = [split.split(*both, self.model.codec.mask) for both in checked]
        parses = iter(self.tools.parser.parse([s.tokens for own in segments for s in own]))
        by_request = []
        for (request, given), own in zip(checked, segments, strict=True):
            controls = dict(given)
            if "exemplar" in controls:
                tokens = Style.of(controls["exemplar"]).tokenize(controls["exemplar"])
                check_length(tokens)
                controls["exemplar"] = Template.of(self.tools.parser.parse([tokens])[0].tree)
            pools = [self._pool(request, controls, options, part, next(parses)) for part in own]
            by_request.append(share.shared(request.text, pools, self.tools.encoder))
        return by_request

    def _pool(
        self,
        request: Request,
        text_controls: Controls,
        options: Options,
        segment: split.Segment,
        parse: Parse,
    ) -> Pool:
        """Makes a pool with all the text's controls. Wanted trees get its own final stop."""
        if isinstance(request, split.ParsedRequest):
            parse = Parse(parse.tokens, request.tree or parse.tree, request.heads or parse.heads)
        own, controls = Template.of(parse.tree), dict(text_controls)
        if "template" in controls:
            controls["template"] = controls["template"].with_stop_of(own)
        if "exemplar" in controls:
            controls["exemplar"] = controls["exemplar"].with_stop_of(own).top(_EXEMPLAR_DEPTH)
        is_foreign = language.is_foreign(parse.words, self.tools.encoder.knows)
        return Pool(segment, parse, controls, text_controls, options, is_foreign)
