"""The SOW-REAP pipeline, from raw text to paraphrases."""

from collections.abc import Sequence
from pathlib import Path

from paracore.errors import InputError
from paracore.judging import similarity
from paracore.nn import bert
from paracore.nn.precision import FASTEST
from paracore.pipeline.controls import SOWREAP, Controls
from paracore.pipeline.pool import Pool
from paracore.pipeline.propose import Rounds
from paracore.pipeline.run import Pipeline
from paracore.pipeline.tools import Folder, Tools
from paracore.runtime.exports import load_model
from paracore.syntax import orders
from paracore.syntax.parser import Parse
from paracore.text.style import Sentence
from paracore.types import Request
from sowreap_jax import kinds, propose, reordering
from sowreap_jax.reap import Reap
from sowreap_jax.reordering import Reordering


class SowReap(Pipeline):
    """Paraphrases English text in new word orders. Make one with `SowReap.load()`."""

    family = SOWREAP
    model: Reap

    def __init__(self, model: Folder | None, sow: Folder | None, tools: Tools):
        super().__init__(tools.model(Path(model or kinds.REAP_WEIGHTS), kinds.REAP_KINDS), tools)
        self._sow = load_model(Path(sow or kinds.SOW_WEIGHTS), kinds.SOW_KINDS)

    @classmethod
    def load(
        cls,
        model: Folder | None = None,
        *,
        sow: Folder | None = None,
        parser: Folder = "builtin",
        encoder: Folder = bert.MINILM,
        judge: Folder | None = None,
        precision: str = FASTEST,
    ) -> "SowReap":
        """Loads the shipped models, or others.

        Args:
            model: A REAP training run or export.
            sow: A SOW training run or export.
            parser: `builtin`, `stanza`, or a trained parser's folder.
            encoder: The name or folder of the encoder for alignment and BERTScore.
            judge: A judge's training run or export.
            precision: `float32`, `bfloat16`, `int8`, or `auto` for the fastest on this processor.
        """
        return cls(model, sow, Tools(parser, encoder, judge, precision))

    def check(self, request: Request, controls: Controls) -> None:
        super().check(request, controls)
        for name in ("order", "follow"):
            if name in controls and not self.model.uses_order:
                raise InputError(f"this model cannot serve {name}; it was trained without orders")

    def _orders_of(self, guides: Sequence[tuple[Parse, str]]) -> list[orders.Order]:
        """Returns, for each parsed source, the order that the text paired with it implies."""
        encode = self.tools.encoder.encode
        sources = encode([parse.words for parse, _ in guides])
        texts = encode([Sentence.of(text).words for _, text in guides])
        return [
            orders.phrasal(parse.words, parse.heads, similarity.word_similarity(a, b))
            for (parse, _), a, b in zip(guides, sources, texts, strict=True)
        ]

    def _given_orders(self, pools: Sequence[Pool]) -> list[Sequence[int] | None]:
        """Returns each request's `order`, or the one that its `follow` implies."""
        if not self.model.uses_order:
            return [orders.identity(len(pool.parse.tokens)) for pool in pools]
        following = [pool for pool in pools if "follow" in pool.controls]
        implied = self._orders_of([(pool.parse, pool.controls["follow"]) for pool in following])
        by_pool = dict(zip(following, implied, strict=True))
        return [by_pool.get(pool, pool.controls.get("order")) for pool in pools]

    def propose(self, pools: Sequence[Pool]) -> list[Rounds]:
        given = list(zip(pools, self._given_orders(pools), strict=True))
        free = [pool.parse for pool, order in given if order is None]
        flips = iter(reordering.find_flips(self._sow, free, self.tools.encoder.static_vectors))
        rounds: list[Rounds] = []
        for pool, order in given:
            if order is None:
                found = reordering.search(pool.parse.tree, next(flips), 2 * pool.options.num + 4)
            else:
                found = [Reordering.of(order)]
            if pool.options.nofilter:
                rounds.append([propose.one_for_each_order(pool, found, order is None)])
            elif pool.is_recombinable and self.model.uses_wording:
                rounds.append(propose.forced(pool, found))
            else:
                rounds.append(propose.varied(pool, found, order is None))
        return rounds

    def describe(self, pools: Sequence[Pool]) -> None:
        super().describe(pools)
        chosen = ((pool.parse, candidate) for pool in pools for candidate in pool.chosen)
        unknown = [(parse, c) for parse, c in chosen if c.order is None or c.is_recombined]
        found = self._orders_of([(parse, candidate.text) for parse, candidate in unknown])
        for (_, candidate), order in zip(unknown, found, strict=True):
            candidate.order = order
