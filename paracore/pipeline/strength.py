"""How much a paraphrase is to differ from its source."""

import dataclasses
from typing import Any

from paracore.errors import InputError


@dataclasses.dataclass(frozen=True)
class Strength:
    """What one value of the `strength` control means for proposing and for choosing.

    Attributes:
        wordings: The levels of rewording, from 0 to 3, to ask of a model that has them.
        chains: The number of rounds in which candidates that have passed are reworded again.
        first_cost: What a BLEU of 100 with the source costs the first output, in units of quality.
        cost: The same for the later outputs, whose BLEU with each other counts too.
        most_bleu: More rounds are decoded while the outputs' mean BLEU, from 0 to 1, is higher.
    """

    wordings: tuple[int, ...]
    chains: int
    first_cost: float
    cost: float
    most_bleu: float = 1.0


# Many users read only the first output, so that one gives up the least quality for novelty.
STRENGTHS = {
    "light": Strength((0, 1), chains=0, first_cost=0.0, cost=0.0),
    "medium": Strength((2, 3), chains=1, first_cost=0.15, cost=0.55),
    "strong": Strength((2, 3), chains=3, first_cost=0.7, cost=1.5, most_bleu=0.4),
}
DEFAULT = "medium"


def strength(name: str, value: Any) -> Strength:
    if not isinstance(value, str) or value.lower() not in STRENGTHS:
        raise InputError(f"{name} must be {', '.join(STRENGTHS)}, not {value!r}")
    return STRENGTHS[value.lower()]
