"""Tells whether a paraphrase has moved nearer to another label's examples than to its own."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from paracore.errors import InputError, isolating_errors
from paracore.runtime.batching import chunks
from sowreap.augmenting.examples import Example

Embed = Callable[[Sequence[str]], np.ndarray]  # It returns a unit vector for each text.


def _vectors(embed: Embed, texts: Iterable[str]) -> dict[str, np.ndarray]:
    """Embeds each distinct text, and leaves out any that the encoder refuses."""
    distinct = list(dict.fromkeys(texts))
    found = isolating_errors(lambda batch: list(embed(batch)), distinct) if distinct else []
    pairs = zip(distinct, found, strict=True)
    return {text: vector for text, vector in pairs if not isinstance(vector, InputError)}


class Centroids:
    """The mean direction of each label's originals, which is all that is kept of them."""

    def __init__(self, examples: Iterable[Example], embed: Embed):
        sums: dict[str | None, np.ndarray] = {}
        for chunk in chunks(one for one in examples if one.is_usable and one.label is not None):
            vectors = _vectors(embed, (example.text for example in chunk))
            for example in chunk:
                if example.text in vectors:
                    sums[example.label] = sums.get(example.label, 0.0) + vectors[example.text]
        self._embed = embed
        self._rows = {label: row for row, label in enumerate(sums)}
        self._centroids = np.array(
            [total / (np.linalg.norm(total) or 1) for total in sums.values()]
        )

    def _lead(self, vector: np.ndarray, label: str | None) -> float:
        """Returns how much nearer the vector is to its own label than to the nearest other."""
        similarities, own = self._centroids @ vector, self._rows[label]
        return float(similarities[own] - np.delete(similarities, own).max())

    def strays(self, pairs: Iterable[tuple[Example, str]]) -> set[tuple[Example, str]]:
        """Returns the pairs of an example and its paraphrase in which the paraphrase has strayed.

        One has strayed if another label is the nearest, and by more than it is to the original.
        """
        if len(self._rows) < 2:
            return set()
        known = [(example, text) for example, text in pairs if example.label in self._rows]
        texts = (own for example, text in known for own in (example.text, text))
        vectors = _vectors(self._embed, texts)
        found = set()
        for example, text in known:
            if example.text in vectors and text in vectors:
                before = self._lead(vectors[example.text], example.label)
                if self._lead(vectors[text], example.label) < min(before, 0.0):
                    found.add((example, text))
        return found
