"""One possible paraphrase of one sentence."""

import dataclasses
import functools
from collections.abc import Sequence

from paracore.syntax.templates import Template
from paracore.text.lexical import bare_words


@dataclasses.dataclass(eq=False)
class Candidate:
    """Decoding fills in the first six fields, and judging the others."""

    text: str  # This is natural text: cased, not tokenised, and with straight quotes.
    styled: str = ""  # The user sees this, which is written as the input was.
    masked: str = ""  # The model wrote this, with placeholders.
    log_prob: float = 0.0  # This is the mean over its subwords.
    order: Sequence[int] | None = ()  # It is None if the model chose its own.
    rules: Sequence[str] = ()
    quality: float = 0.0
    similarity: float = 0.0
    tree: Template = dataclasses.field(default_factory=lambda: Template("ROOT"))
    fits: dict[str, bool] = dataclasses.field(default_factory=dict)  # Each soft control has one.
    misfit: float = 0.0  # This is their cost, in units of quality.

    @functools.cached_property
    def words(self) -> list[str]:
        return bare_words(self.text)
