"""What both CPGN models are asked to write."""

import dataclasses

from cpgn_jax.constraints import Values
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
    values: Values = dataclasses.field(default_factory=dict)
    guidance: float = 0.0  # How much the T5 model exaggerates the constraints' effect.

    def describe(self) -> str:
        def shown(value: object) -> str:
            if isinstance(value, tuple):
                return ", ".join(map(str, value))
            return f"{value:.2f}" if isinstance(value, float) else str(value)

        return "; ".join(f"{name} {shown(value)}" for name, value in self.values.items())
