"""One possible paraphrase of one sentence."""

import dataclasses
import functools
from collections.abc import Sequence

from paracore.syntax.templates import Template
from paracore.text.lexical import bare_words


@dataclasses.dataclass(eq=False)
class Candidate:
    """A decoded output. Decoding fills in the first seven fields, and judging the others."""

    text: str  # The natural text: cased, not tokenised, and with straight quotes.
    styled: str = ""  # The text that the user sees, in the style of the input.
    masked: str = ""  # The text that the model generated, with placeholders.
    log_prob: float = 0.0  # The mean log-probability of its subwords.
    order: Sequence[int] | None = ()  # The word order, or None if the model chose its own.
    rules: Sequence[str] = ()
    is_recombined: bool = False  # Whether it is made of the edits of other candidates.
    quality: float = 0.0
    similarity: float = 0.0
    tree: Template = dataclasses.field(default_factory=lambda: Template("ROOT"))
    fits: dict[str, bool] = dataclasses.field(default_factory=dict)  # The soft controls' verdicts.
    misfit: float = 0.0  # The total cost of missing the soft controls, in units of quality.

    @functools.cached_property
    def words(self) -> list[str]:
        return bare_words(self.text)
