"""What both CPGN models are asked to write."""

import dataclasses

from cpgn_jax import constraints
from paracore.decoding import writer
from paracore.syntax.trees import Tree

Labels = tuple[tuple[str, str], ...]


def labels_of(tree: Tree) -> Labels:
    """For each token, its tag and the label of the top-2 tree's leaf that covers it."""
    tops = [part for clause in tree.children for part in clause.children or (clause,)]
    return tuple((tag, top.label) for top in tops for tag in top.tags())


@dataclasses.dataclass(frozen=True)
class Job(writer.Job):
    labels: Labels
    values: constraints.Values = dataclasses.field(default_factory=dict)
    guidance: float = 0.0  # How much the T5 model exaggerates the constraints' effect.

    def copying(self) -> "Job":
        return Job(self.sentence, self.labels)

    @property
    def words_asked(self) -> int:
        """The length that a full tree or the length constraint calls for, or else 0."""
        tree = self.values.get(constraints.Tree.name)
        return len(tree.leaves()) if tree else self.values.get(constraints.Length.name, 0)

    def describe(self) -> str:
        def shown(value: object) -> str:
            if isinstance(value, tuple):
                return ", ".join(map(str, value))
            return f"{value:.2f}" if isinstance(value, float) else str(value)

        return "; ".join(f"{name} {shown(value)}" for name, value in self.values.items())
