"""The soft controls that are checked: how well a candidate fits them."""

import dataclasses

from paracore.syntax.templates import Template

_NEAR_ENOUGH = 0.03  # In BERTScore.
# In units of merit. A candidate with the template outranks nearly any without.
_ANY_MISFIT, _PER_NODE, _PER_BERTSCORE = 12.0, 0.5, 120.0
_TIGHT, _LOOSE = 0.85, 0.6  # Between these wanted similarities, the meaning filter gives way.


@dataclasses.dataclass(frozen=True)
class Wishes:
    template: Template | None = None
    detail: Template | None = None  # More of an exemplar's tree: it counts in ranking only.
    similarity: float | None = None

    def __bool__(self) -> bool:
        return self.template is not None or self.similarity is not None

    @property
    def looseness(self) -> float:
        """From 0, for the usual meaning filter, to 1."""
        wanted = self.similarity or _TIGHT
        return min(max((_TIGHT - wanted) / (_TIGHT - _LOOSE), 0), 1)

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
