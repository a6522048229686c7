"""The CPGN pipeline, which turns raw text into paraphrases."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cpgn_jax import catalogue, propose
from cpgn_jax.constraints import Top2, Tree
from cpgn_jax.job import CpgnModel
from cpgn_jax.kinds import CPGN_KINDS, CPGN_WEIGHTS
from paracore.nn import bert
from paracore.nn.precision import FASTEST
from paracore.pipeline import values
from paracore.pipeline.controls import CPGN
from paracore.pipeline.pool import Pool
from paracore.pipeline.propose import Rounds
from paracore.pipeline.run import Pipeline
from paracore.pipeline.tools import Folder, Tools
from paracore.runtime import exports
from paracore.syntax.parser import check_length
from paracore.syntax.templates import Template
from paracore.text.style import Style

log = logging.getLogger("sowreap")


def stored_catalogue(model: Folder | None = None) -> dict[str, Any]:
    return exports.read_spec(Path(model or CPGN_WEIGHTS), CPGN_KINDS)["templates"]


def list_templates(model: Folder | None, text: str | None, tools: Tools) -> dict[str, Any]:
    """Does what `Cpgn.templates` does, without loading the model."""
    counted = stored_catalogue(model)
    if text is None:
        return counted["shares"]
    tokens = Style.of(values.text("text", text)).tokenize(text)
    check_length(tokens)
    [parse] = tools.parser.parse([tokens])
    suited = map(str, catalogue.suited_templates(counted, Template.of(parse.tree)))
    return {own: catalogue.examples()[own] for own in suited if own in catalogue.examples()}


class Cpgn(Pipeline):
    """Paraphrases English text under constraints. Make one with `Cpgn.load()`."""

    family = CPGN
    model: CpgnModel

    def __init__(self, model: Folder | None, tools: Tools):
        folder = Path(model or CPGN_WEIGHTS)
        super().__init__(tools.model(folder, CPGN_KINDS), tools)
        self._folder, self._catalogue = folder, self.model.spec["templates"]
        self._learnt = set(self.model.spec["constraints"])
        self._warned: set[str] = set()

    @classmethod
    def load(
        cls,
        model: Folder | None = None,
        *,
        parser: Folder = "builtin",
        encoder: Folder = bert.MINILM,
        judge: Folder | None = None,
        precision: str = FASTEST,
    ) -> "Cpgn":
        """Loads the shipped model, or another.

        Args:
            model: A CPGN training run or export.
            parser: `builtin`, `stanza`, or a trained parser's folder.
            encoder: The name or folder of the encoder for alignment and BERTScore.
            judge: A judge's training run or export.
            precision: `float32`, `bfloat16`, `int8`, or `auto` for the fastest on this processor.
        """
        return cls(model, Tools(parser, encoder, judge, precision))

    def templates(self, text: str | None = None) -> dict[str, Any]:
        """Returns the commonest templates of the model's training data, each with its share.

        Given a sentence, it returns only those that suit it, each with an example of its shape.
        """
        return list_templates(self._folder, text, self.tools)

    def _warn_of_unlearnt(self, pool: Pool) -> None:
        asked = propose.asked(pool).keys() - self._learnt - self._warned
        if Tree.name in self._learnt & propose.asked(pool).keys():
            asked -= {Top2.name}
        for name in sorted(asked):
            log.warning("warning: the model was trained without the %s constraint", name)
        self._warned |= asked

    def propose(self, pools: Sequence[Pool]) -> list[Rounds]:
        rounds: list[Rounds] = []
        for pool in pools:
            self._warn_of_unlearnt(pool)
            suited = catalogue.suited_templates(self._catalogue, Template.of(pool.parse.tree))
            suited = suited if Top2.name in self._learnt else []
            if pool.options.nofilter:
                rounds.append(propose.as_asked(pool, suited))
            else:
                rounds.append(propose.varied(pool, suited, self.model.has_manners))
        return rounds
