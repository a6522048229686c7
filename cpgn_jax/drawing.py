"""Draws CPGN's training jobs, each with constraints that its pair's target meets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from cpgn_jax import catalogue, constraints, near_pairs
from cpgn_jax.job import CpgnJob, Labels, labels_of
from input_pipeline.records import PreparedData, Record, Side
from paracore.errors import InputError
from paracore.syntax import orders
from paracore.syntax.templates import Template
from paracore.text.lexical import bare_words, overlap
from paracore.text.manner import Manner, wording_level
from paracore.text.style import Sentence

_COUNTED_RECORDS = 20_000
_MOVED = 0.35  # The share of near pairs in which moving a phrase is tried.


class Drawing:
    def __init__(self, config: ConfigDict):
        self.config = config
        self.kinds = constraints.types_named(config.constraints.replace(",", " ").split())
        if not 0 <= config.constraint_dropout < 1:
            raise InputError("config.constraint_dropout must be at least 0 and under 1")

    def spec(self, prepared: PreparedData) -> dict[str, Any]:
        trees = (
            (Template.of(record.source.tree), Template.of(record.target.tree))
            for record in prepared.read("train", stop=_COUNTED_RECORDS)
        )
        return {
            "kind": self.config.task,
            **self.config.model.to_dict(),
            "constraints": [kind.name for kind in self.kinds],
            "templates": catalogue.count_templates(trees),
        }

    def _near_source(
        self, sides: Sequence[Side], pair: Sequence[Sentence], rng: np.random.Generator
    ) -> tuple[tuple[Sentence, Labels] | None, bool]:
        """Returns a source nearer to the target or None, at random, and whether a phrase moved."""
        if rng.random() >= self.config.near_pairs:
            return None, False
        source, target = (
            near_pairs.tokens_of(sentence, labels_of(side.tree))
            for sentence, side in zip(pair, sides, strict=True)
        )
        moved = near_pairs.rearranged(target, sides[1].tree) if rng.random() < _MOVED else None
        near = moved or near_pairs.reworded(source, target, rng)
        return near_pairs.sentence_of(near, pair[1]) if near else None, bool(moved)

    def job(
        self, record: Record, reverse: bool, pair: Sequence[Sentence], rng: np.random.Generator
    ) -> CpgnJob:
        sides, similarity = record.sides(reverse), record.scores["bertscore"]
        near, moved = self._near_source(sides, pair, rng)
        source, labels = near or (pair[0], labels_of(sides[0].tree))
        if near:  # Estimate the similarity from how much of the real pair's rewording is left.
            left = 1 - overlap(source.lower().words, pair[1].lower().words)
            whole = 1 - overlap(pair[0].lower().words, pair[1].lower().words)
            similarity = 0.99 - (0.99 - similarity) * min((left + 0.05) / (whole + 0.05), 1)
        facts = constraints.Pair(
            source.text, pair[1].text, lambda: Template.of(sides[1].tree), similarity
        )
        dropout, varied = self.config.constraint_dropout, self.config.varied_draws
        shares = self.config.get("constraint_shares")
        kinds = [kind for kind in self.kinds if not shares or rng.random() < shares[kind.name]]
        values = constraints.draw_values(kinds, facts, rng, dropout, varied)
        if moved and constraints.TYPES["top2"] in self.kinds:  # A template must explain the move.
            values["top2"] = facts.tree.top(2)
        if not (share := self.config.get("manners", 0)) or rng.random() >= share:
            return CpgnJob(source, labels, values)
        keeps_order = not moved if near else not orders.cuts(sides[0].phrasal_order)
        wording = wording_level(overlap(bare_words(source.text), bare_words(pair[1].text)))
        return CpgnJob(source, labels, values, Manner(wording, keeps_order))

    def dev_job(self, record: Record, rng: np.random.Generator) -> CpgnJob:
        return self.job(record, False, (record.source.sentence, record.target.sentence), rng)
