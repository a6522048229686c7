"""The job that every kind of CPGN decodes, and the base class of those models."""

import dataclasses
from typing import Any

from cpgn_jax import constraints
from paracore.search.text_model import Job, TextModel
from paracore.syntax.trees import Tree
from paracore.text.manner import Manner
from paracore.text.style import Sentence

Labels = tuple[tuple[str, str], ...]


def labels_of(tree: Tree) -> Labels:
    """Returns each token's tag and the label of the top-2 tree's leaf that covers the token."""
    tops = [part for clause in tree.children for part in clause.children or (clause,)]
    return tuple((tag, top.label) for top in tops for tag in top.tags())


@dataclasses.dataclass(frozen=True)
class CpgnJob(Job):
    labels: Labels
    values: constraints.Values = dataclasses.field(default_factory=dict)
    manner: Manner | None = None  # How much else to change, for a model that has learnt manners.
    guidance: float = 0.0  # How far a T5 model overstates the effect of the `values`.

    def copying(self) -> "CpgnJob":
        return CpgnJob(self.sentence, self.labels, manner=Manner(1, keeps_order=True))

    def describe(self) -> str:
        def shown(value: object) -> str:
            if isinstance(value, tuple):
                return ", ".join(map(str, value))
            return f"{value:.2f}" if isinstance(value, float) else str(value)

        return "; ".join(f"{name} {shown(value)}" for name, value in self.values.items())


class CpgnModel(TextModel[CpgnJob]):
    spec: dict[str, Any]  # It names the `constraints` that the model learnt, and its `templates`.

    @property
    def has_manners(self) -> bool:
        return self.spec.get("identity_tags", False)

    def expected_words(self, job: CpgnJob) -> int:
        tree = job.values.get(constraints.Tree.name)
        return len(tree.leaves()) if tree else job.values.get(constraints.Length.name, 0)

    def training_example(self, job: CpgnJob, target: Sentence) -> dict[str, list[int]]:
        return {**self.inputs(job), "targets": self.codec.encode(target)}
