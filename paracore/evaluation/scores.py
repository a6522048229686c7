"""A score that keeps each input's share, so that two systems can be compared by resampling."""

import dataclasses
import math
from collections.abc import Callable, Iterable

import numpy as np

SAMPLES = 1000


def _ratio(sums: np.ndarray) -> float:
    return sums[0] / sums[1] if sums[1] else math.nan


@dataclasses.dataclass(frozen=True)
class Score:
    rows: np.ndarray  # Statistics that add up over inputs, of shape [inputs, N].
    signature: str
    combine: Callable[[np.ndarray], float] = _ratio

    @property
    def value(self) -> float | None:
        """Returns the score over all inputs, or None if no input counts towards it."""
        value = float(self.combine(self.rows.sum(0)))
        return None if math.isnan(value) else value


def mean_of(values: Iterable[float | None], signature: str, scale: float = 100.0) -> Score:
    """Returns the mean, times `scale`, over the inputs whose value is not None."""
    rows = [(0.0, 0.0) if value is None else (scale * value, 1.0) for value in values]
    return Score(np.array(rows), signature)


def paired_bootstrap(a: Score, b: Score, seed: int = 0) -> dict[str, float] | None:
    """Returns `a` minus `b`, its 95% interval and two-sided p, by resampling (Koehn 2004)."""
    if a.value is None or b.value is None:
        return None
    count = len(a.rows)
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), SAMPLES)
    gaps = np.array([a.combine(times @ a.rows) - b.combine(times @ b.rows) for times in draws])
    gaps = gaps[~np.isnan(gaps)]
    if not len(gaps):
        return None
    low, high = np.percentile(gaps, (2.5, 97.5))
    rarer = min((gaps <= 0).sum(), (gaps >= 0).sum())
    p = min(2 * (rarer + 1) / (len(gaps) + 1), 1.0)
    return {"difference": a.value - b.value, "low": float(low), "high": float(high), "p": float(p)}
