"""One sentence on its way through the pipeline, with its candidates."""

import collections
import dataclasses
import functools

from paracore.pipeline.candidate import Candidate
from paracore.pipeline.controls import CONTROLS, MIN_QUALITY, Controls, enforced
from paracore.pipeline.split import Segment
from paracore.pipeline.strength import DEFAULT, STRENGTHS, Strength
from paracore.search.hard_controls import HardControls
from paracore.search.text_model import Job
from paracore.syntax.parser import Parse
from paracore.text import lexical
from paracore.text.edits import Edit
from paracore.types import Options


@dataclasses.dataclass(eq=False)
class Pool:
    segment: Segment
    parse: Parse
    controls: Controls  # The sentence's share of `text_controls`.
    text_controls: Controls  # The controls of the whole text.
    options: Options
    is_foreign: bool = False
    # These controls do not steer the search, but a candidate that breaks one is still rejected.
    only_checked: tuple[str, ...] = ()
    first_job: Job | None = None
    to_ban: list[str] | None = None  # The words that a job may ban, in order, once they are ranked.
    qualities: dict[str, float] = dataclasses.field(default_factory=dict)  # Of the texts scored.
    edits: dict[Edit, float] = dataclasses.field(default_factory=dict)  # Each one's own quality.
    combined: set[tuple[Edit, ...]] = dataclasses.field(default_factory=set)  # The sets tried.
    faulted: dict[str, Candidate] = dataclasses.field(default_factory=dict)  # They broke a rule.
    judged: set[tuple[str, ...]] = dataclasses.field(default_factory=set)  # The word lists seen.
    rejected: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    best_quality: float = 0.0  # Among the candidates that broke no rule.
    passed: list[Candidate] = dataclasses.field(default_factory=list)
    chosen: list[Candidate] = dataclasses.field(default_factory=list)

    @functools.cached_property
    def source(self) -> Candidate:
        return Candidate(self.segment.natural)

    @property
    def _steering(self) -> Controls:
        return {name: x for name, x in self.controls.items() if name not in self.only_checked}

    @functools.cached_property
    def hard_controls(self) -> HardControls:
        """Returns the hard controls as they apply to the text that the user gets."""
        return enforced(self._steering)

    @functools.cached_property
    def model_controls(self) -> HardControls:
        """Returns the hard controls as they apply to the masked text that the model reads."""
        return self.hard_controls.in_model_terms(self.segment.written, self.segment.masked)

    @functools.cached_property
    def must_change(self) -> bool:
        return self.hard_controls.forces_change(self.segment.written)

    @property
    def is_analysed(self) -> bool:
        return any(CONTROLS[name].is_analysed for name in self.controls)

    @property
    def is_controlled(self) -> bool:
        """Tells whether the sentence needs the wider search that a control calls for."""
        return self.is_analysed or any(CONTROLS[name].holds for name in self._steering)

    @property
    def is_recombinable(self) -> bool:
        """Tells whether hard controls force edits, and no control asks for a shape or an order."""
        if self.options.nofilter or self.options.nohard:
            return False
        is_exact = len(set(self.hard_controls.length or ())) == 1 and self.has_room
        is_shaped = any(CONTROLS[name].group for name in self.controls)
        return (self.must_change or is_exact) and not is_shaped

    @property
    def is_decoded(self) -> bool:
        return self.segment.is_prose and (self.options.nofilter or not self.is_foreign)

    @property
    def is_rewordable(self) -> bool:
        """Tells whether the sentence is English prose that is not all a quotation."""
        is_kept = not self.options.nofilter and (self.is_foreign or self.segment.is_quoted)
        return self.segment.is_prose and not is_kept

    @property
    def has_room(self) -> bool:
        """Tells whether the sentence is likely to have a paraphrase that no control forces."""
        return self.is_rewordable and not self.segment.is_short

    @property
    def min_quality(self) -> float:
        return self.controls.get("min_quality", 0 if self.options.nofilter else MIN_QUALITY)

    @property
    def strength(self) -> Strength:
        return self.controls.get("strength", STRENGTHS[DEFAULT])

    def is_reordered(self, candidate: Candidate) -> bool:
        return lexical.is_reordered(self.source.words, candidate.words)
