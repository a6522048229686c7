"""SCPN (Iyyer et al. 2018): each template becomes a full parse, which a CPGN then follows."""

from collections.abc import Sequence
from pathlib import Path

from cpgn_jax import propose
from cpgn_jax.constraints import Tree
from cpgn_jax.kinds import EXPANDER_KINDS
from cpgn_jax.paraphraser import Cpgn
from paracore.pipeline.pool import Pool
from paracore.pipeline.propose import Rounds
from paracore.pipeline.tools import Folder, Tools
from paracore.runtime.exports import load_model
from paracore.syntax.templates import Template, read_template


class Scpn(Cpgn):
    def __init__(self, model: Folder | None, tools: Tools, expander: Folder):
        super().__init__(model, tools)
        self.expander = load_model(Path(expander), EXPANDER_KINDS)

    def propose(self, pools: Sequence[Pool]) -> list[Rounds]:
        commonest = list(map(read_template, self.templates()))
        wanted = {
            pool: [own] if (own := propose.template_of(pool)) else commonest[: pool.options.num]
            for pool in pools
        }
        asked = [(Template.of(pool.parse.tree), t) for pool, own in wanted.items() for t in own]
        trees = iter(self.expander.expand(asked))
        return [
            propose.once_each(pool, [propose.asked(pool) | {Tree.name: next(trees)} for _ in own])
            for pool, own in wanted.items()
        ]
