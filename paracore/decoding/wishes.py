"""The soft controls that are checked: how well a candidate fits them."""

import dataclasses

from paracore.syntax.templates import Template

_NEAR_ENOUGH = 0.03  # In BERTScore.
# In units of quality. A candidate with the template outranks any without.
_ANY_MISFIT, _PER_NODE, _PER_BERTSCORE = 2.0, 0.05, 12.0


@dataclasses.dataclass(frozen=True)
class Wishes:
    template: Template | None = None
    detail: Template | None = None  # More of an exemplar's tree: it counts in ranking only.
    similarity: float | None = None

    def __bool__(self) -> bool:
        return self.template is not None or self.similarity is not None

    def held(self, tree: Template, similarity: float) -> dict[str, bool]:
        verdicts = {}
        if self.template:
            verdicts["exemplar" if self.detail else "template"] = not self.template.misfit(tree)
        if self.similarity is not None:
            verdicts["similarity"] = abs(similarity - self.similarity) <= _NEAR_ENOUGH
        return verdicts

    def cost(self, tree: Template, similarity: float) -> float:
        misfits = [template.misfit(tree) for template in (self.template, self.detail) if template]
        gap = abs(similarity - (self.similarity or similarity))
        return _ANY_MISFIT * any(misfits[:1]) + _PER_NODE * sum(misfits) + _PER_BERTSCORE * gap
