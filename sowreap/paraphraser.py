"""The one object that serves every control, by sending each request to a model that can."""

import collections
import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cpgn_jax.paraphraser import Cpgn, list_templates
from paracore.errors import InputError
from paracore.nn import bert
from paracore.nn.precision import FASTEST
from paracore.pipeline.base import BaseParaphraser
from paracore.pipeline.controls import CONTROLS, CPGN, SOWREAP, Controls
from paracore.pipeline.requests import Checked
from paracore.pipeline.run import Pipeline
from paracore.pipeline.tools import Folder, Tools
from paracore.types import Options, Result
from sowreap import registry
from sowreap.augmenting.rows import augment_rows
from sowreap.registry import AUTO
from sowreap.rewriting import document
from sowreap.rewriting.changes import Rewritten
from sowreap.rewriting.glossary import Terms
from sowreap_jax import SowReap


def route(controls: Controls, options: Options) -> tuple[str, ...]:
    """Lists the families for `auto` to use in turn, of those that can serve all the controls.

    Under the hard search REAP does as well as CPGN, but only CPGN heeds a control unaided.
    """
    given = [CONTROLS[name] for name in controls]
    if not any(control.models for control in given):
        return (SOWREAP,)
    able = tuple(f for f in (SOWREAP, CPGN) if all(control.is_served_by(f) for control in given))
    if options.nohard:
        return able[-1:]
    return able[:1] if options.nofilter else able


class Paraphraser(BaseParaphraser):
    """Paraphrases English text under any controls. Make one with `sowreap.load()`."""

    def __init__(self, model: Folder, sow: Folder | None, tools: Tools):
        self.sow, self.tools = sow, tools
        self.folder = None if model in (AUTO, SOWREAP, CPGN) else Path(model)
        self.family = registry.family_of(self.folder) if self.folder else str(model)
        self._pipelines: dict[str, Pipeline] = {}

    def pipeline(self, family: str) -> Pipeline:
        """Loads the family's models, the first time that it is asked for them."""
        if family not in self._pipelines:
            self._pipelines[family] = (
                Cpgn(self.folder, self.tools)
                if family == CPGN
                else SowReap(self.folder, self.sow, self.tools)
            )
        return self._pipelines[family]

    def augment(
        self,
        rows: Iterable[Mapping[str, Any]],
        *,
        column: str = "text",
        label: str | None = None,
        num: int = 4,
        seed: int = 0,
        strength: str | None = None,
        min_quality: float | None = None,
    ) -> list[dict[str, Any]]:
        """Returns every row of a data set and then new ones, each with its `origin` and `quality`.

        Args:
            rows: Mappings from a column's name to its value.
            column: The column with the text.
            label: The column with the label; by default `label`, `intent` or `category`, if any.
            num: The most new rows for each original.
            seed: Another seed gives other wordings.
            strength: How much to change: `light`, `medium` or `strong`.
            min_quality: The least quality of a new row.
        """
        return augment_rows(
            rows,
            functools.partial(self.run, options=Options(num, seed)),
            lambda texts: self.tools.encoder.sentence_vectors(texts),
            column=column,
            label=label,
            num=num,
            strength=strength,
            min_quality=min_quality,
        )

    def rewrite(
        self,
        text: str,
        *,
        markdown: bool = True,
        strength: str | None = None,
        glossary: Terms = (),
        seed: int = 0,
        min_quality: float | None = None,
    ) -> Rewritten:
        """Returns the same document, reworded, with the sentences that changed and that stayed.

        Args:
            text: The whole document.
            markdown: Whether it is Markdown, and not plain text.
            strength: How much to change: `light`, `medium` or `strong`.
            glossary: Terms that must not be reworded, or the `Path` of a file of them.
            seed: Another seed gives other wordings.
            min_quality: The least quality of a new sentence; by default 0.7.
        """
        return document.rewrite(
            text,
            functools.partial(self.run, options=Options(1, seed)),
            markdown=markdown,
            strength=strength,
            glossary=glossary,
            min_quality=min_quality,
        )

    def templates(self, text: str | None = None) -> dict[str, Any]:
        """Returns the commonest templates of CPGN's training data, each with its share of it.

        Given a sentence, it returns only those that suit it, each with an example of its shape.
        """
        return list_templates(None if self.family == SOWREAP else self.folder, text, self.tools)

    def settings(self) -> dict[str, Any]:
        """Identifies the models: the user's own by their weights, and the shipped ones as None."""
        folders = {"model": self.folder, "sow": self.sow, "judge": self.tools.judge_folder}
        return {
            "family": self.family,
            "parser": str(self.tools.parser_name),
            "encoder": str(self.tools.encoder_name),
            # A job that began when float32 was the default can be resumed under today's.
            "precision": "float32" if self.tools.precision == FASTEST else self.tools.precision,
            **{name: registry.identity(folder) for name, folder in folders.items()},
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle has no weights, but changes with them, since `datasets.map` caches by it."""
        arguments = self.folder or self.family, self.sow, dataclasses.replace(self.tools)
        return Paraphraser, arguments, {"_origin": (self.settings(), registry.shipped_identity())}

    def serve(self, checked: Sequence[Checked], options: Options) -> list[Result | InputError]:
        queues, outcomes = collections.defaultdict(list), dict[int, Result | InputError]()
        for index, (_, controls) in enumerate(checked):
            families = route(controls, options) if self.family == AUTO else (self.family,)
            queues[families].append(index)
        for (first, *others), queue in queues.items():
            second = functools.partial(self.pipeline, *others) if others else None
            served = self.pipeline(first).serve([checked[i] for i in queue], options, second)
            outcomes.update(zip(queue, served, strict=True))
        return [outcomes[index] for index in range(len(checked))]


def load(
    model: Folder = AUTO,
    *,
    sow: Folder | None = None,
    parser: Folder = "builtin",
    encoder: Folder = bert.MINILM,
    judge: Folder | None = None,
    precision: str = FASTEST,
) -> Paraphraser:
    """Returns a paraphraser, which loads each network when a request first needs it.

    Args:
        model: `auto`, `sowreap`, `cpgn`, or a training run or export of REAP, CPGN or both.
        sow: A SOW training run or export.
        parser: `builtin`, `stanza`, or a trained parser's folder.
        encoder: The name or folder of the encoder for alignment and BERTScore.
        judge: A judge's training run or export.
        precision: `float32`, `bfloat16`, `int8`, or `auto` for the fastest on this processor.
    """
    return Paraphraser(model, sow, Tools(parser, encoder, judge, precision))
