"""SOW-REAP from raw text to paraphrases."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from paracore.metrics import similarity
from paracore.nn import bert
from paracore.pipeline import Folder, Paraphraser, Rounds, Tools
from paracore.requests import Request, Result
from paracore.syntax import orders
from paracore.syntax.parser import Parse
from paracore.text.style import Sentence
from paracore.work import Options, Work
from sowreap_jax import planning, reordering
from sowreap_jax.reap import load_reap
from sowreap_jax.reordering import Reordering
from sowreap_jax.sow import Sow


class SowReap(Paraphraser):
    """Paraphrases English text in new word orders. Make one with `SowReap.load()`."""

    _refusals = dict.fromkeys(("template", "exemplar", "similarity"), "CPGN can")

    def __init__(self, model: Folder | None, sow: Folder | None, tools: Tools):
        reap = load_reap(None if model is None else Path(model), tools.precision)
        super().__init__(reap, tools)
        self._sow = Sow.load(None if sow is None else Path(sow))
        self._uses_order = reap.uses_order
        if not reap.uses_order:
            advice = "it was trained without orders"
            self._refusals = self._refusals | dict.fromkeys(("order", "follow"), advice)

    @classmethod
    def load(
        cls,
        model: Folder | None = None,
        *,
        sow: Folder | None = None,
        parser: Folder = "builtin",
        encoder: Folder = bert.MINILM,
        judge: Folder | None = None,
        precision: str = "float32",
    ) -> "SowReap":
        """Loads the shipped models, or others.

        Args:
            model: A REAP training run or export.
            sow: A SOW training run or export.
            parser: `builtin`, `stanza`, or a trained parser's folder.
            encoder: The name or folder of the encoder for alignment and BERTScore.
            judge: A judge's training run or export.
            precision: `bfloat16` is faster where the processor has it, and less exact.
        """
        return cls(model, sow, Tools(parser, encoder, judge, precision))

    def run(self, asked: Sequence[Request], options: Options) -> list[Result]:
        n_best = options.n_best or options.diverse or not self._uses_order
        return super().run(asked, dataclasses.replace(options, n_best=n_best))

    def _orders_of(self, guides: Sequence[tuple[Parse, str]]) -> list[orders.Order]:
        """For each parsed source, the order of the text that comes with it."""
        encode = self._tools.encoder.encode
        sources = encode([parse.words for parse, _ in guides])
        texts = encode([Sentence.of(text).words for _, text in guides])
        return [
            orders.phrasal(parse.words, parse.heads, similarity.word_similarity(a, b))
            for (parse, _), a, b in zip(guides, sources, texts, strict=True)
        ]

    def _given_orders(self, works: Sequence[Work]) -> list[Sequence[int] | None]:
        """Each request's `order`, or the one that its `follow` implies."""
        guides = [(work.parse, work.request.follow) for work in works if work.request.follow]
        implied = iter(self._orders_of(guides))
        return [next(implied) if work.request.follow else work.request.order for work in works]

    def _describe(self, works: Sequence[Work]) -> None:
        super()._describe(works)
        unknown = [(work.parse, c) for work in works for c in work.pool.chosen if c.order is None]
        found = self._orders_of([(parse, candidate.text) for parse, candidate in unknown])
        for (_, candidate), order in zip(unknown, found, strict=True):
            candidate.order = order

    def _plan(self, works: Sequence[Work]) -> list[Rounds]:
        given = self._given_orders(works)
        if any(work.options.n_best for work in works):
            return [[planning.single(*both)] for both in zip(works, given, strict=True)]
        free = [work.parse for work, order in zip(works, given, strict=True) if order is None]
        flips = iter(reordering.find_flips(self._sow, free, self._tools.encoder.static_vectors))
        rounds: list[Rounds] = []
        for work, order in zip(works, given, strict=True):
            if order is None:
                found = reordering.search(work.parse.tree, next(flips), 2 * work.options.num + 4)
            else:
                found = [Reordering.of(order)]
            if work.options.nofilter:
                rounds.append([planning.one_for_each_order(work, found, order is None)])
            else:
                rounds.append(planning.varied(work, found, order is None))
        return rounds
