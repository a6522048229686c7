"""How a paraphrase differs from its source, as the tag that opens a T5 model's input tells it."""

from typing import NamedTuple

_OVERLAP_LEVELS = (0.8, 0.65, 0.5)
WORDING_LEVELS = len(_OVERLAP_LEVELS) + 1


def wording_level(overlap: float) -> int:
    """Returns how much a pair is reworded, from 0 for nearly the same words up to 3."""
    return sum(overlap < bound for bound in _OVERLAP_LEVELS)


class Manner(NamedTuple):
    wording: int
    keeps_order: bool

    @property
    def tag(self) -> int:
        return self.wording + WORDING_LEVELS * self.keeps_order
