"""CPGN from raw text to paraphrases."""

import functools
import logging
from collections.abc import Sequence
from pathlib import Path

from cpgn_jax import catalogue, planning
from cpgn_jax.constraints import Top2, Tree
from cpgn_jax.expander import Expander
from cpgn_jax.length_models import LengthModel
from cpgn_jax.lstm_model import LstmCpgn
from cpgn_jax.t5_model import T5Cpgn
from paracore.nn import bert
from paracore.pipeline import Folder, Paraphraser, Rounds, Tools
from paracore.syntax.templates import Template, read_template
from paracore.training import storage
from paracore.work import Work

log = logging.getLogger("sowreap")

WEIGHTS = Path(__file__).parent / "weights" / "cpgn_t5"
KINDS = ("cpgn", "cpgn_t5", "lenemb", "lrpe")

Model = LstmCpgn | T5Cpgn | LengthModel


@functools.cache
def shipped_templates() -> dict[str, float]:
    return storage.read_spec(WEIGHTS, KINDS)["templates"]["shares"]


def load_writer(folder: Path | None = None, precision: str = "float32") -> Model:
    stored = storage.load_model(folder or WEIGHTS, KINDS)
    if stored.spec["kind"] == "cpgn_t5":
        writer: Model = T5Cpgn(stored.spec)
    else:
        model = LstmCpgn if stored.spec["kind"] == "cpgn" else LengthModel
        writer = model(stored.spec, stored.required_vocabulary())
    writer.use(stored.params, precision)
    return writer


class Cpgn(Paraphraser):
    """Paraphrases English text under constraints. Make one with `Cpgn.load()`."""

    _refusals = dict.fromkeys(("order", "follow"), "SOW-REAP can")

    def __init__(self, model: Folder | None, tools: Tools, expander: Folder | None = None):
        """With an `expander`, it is SCPN: each template becomes a full parse first."""
        writer = load_writer(None if model is None else Path(model), tools.precision)
        super().__init__(writer, tools)
        self._catalogue = writer.spec["templates"]
        self._learnt = set(writer.spec["constraints"])
        self._warned: set[str] = set()
        self._expander = None if expander is None else Expander.load(Path(expander))

    @classmethod
    def load(
        cls,
        model: Folder | None = None,
        *,
        parser: Folder = "builtin",
        encoder: Folder = bert.MINILM,
        judge: Folder | None = None,
        precision: str = "float32",
    ) -> "Cpgn":
        """Loads the shipped model, or another.

        Args:
            model: A CPGN training run or export.
            parser: `builtin`, `stanza`, or a trained parser's folder.
            encoder: The name or folder of the encoder for alignment and BERTScore.
            judge: A judge's training run or export.
            precision: `bfloat16` is faster where the processor has it, and less exact.
        """
        return cls(model, Tools(parser, encoder, judge, precision))

    def templates(self) -> dict[str, float]:
        """The commonest templates of the model's training data, each with its share of it."""
        return dict(self._catalogue["shares"])

    def _warn_of_unlearnt(self, work: Work) -> None:
        asked = planning.asked(work).keys() - self._learnt - self._warned
        if Tree.name in self._learnt & planning.asked(work).keys():
            asked -= {Top2.name}
        for name in sorted(asked):
            log.warning("warning: the model was trained without the %s constraint", name)
        self._warned |= asked

    def _expanded(self, expander: Expander, works: Sequence[Work]) -> list[Rounds]:
        commonest = list(map(read_template, self._catalogue["shares"]))
        wanted = [
            [template] if (template := work.pool.wishes.template) else commonest[: work.options.num]
            for work in works
        ]
        sources = (Template.of(work.parse.tree) for work in works)
        asked = [(s, template) for s, own in zip(sources, wanted, strict=True) for template in own]
        trees = iter(expander.expand(asked))
        return [
            planning.in_trees(work, [next(trees) for _ in own])
            for work, own in zip(works, wanted, strict=True)
        ]

    def _plan(self, works: Sequence[Work]) -> list[Rounds]:
        if self._expander:
            return self._expanded(self._expander, works)
        rounds: list[Rounds] = []
        for work in works:
            self._warn_of_unlearnt(work)
            suited = catalogue.suited_templates(self._catalogue, Template.of(work.parse.tree))
            plan = planning.as_asked if work.options.nofilter else planning.varied
            rounds.append(plan(work, suited if Top2.name in self._learnt else []))
        return rounds
