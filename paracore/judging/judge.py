"""The learned judge: a cross-encoder that gives the probability that a paraphrase is good."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from paracore.errors import InputError
from paracore.nn import bert, deberta
from paracore.nn.layers import Array
from paracore.nn.merging import merged
from paracore.runtime import devices, exports, hub
from paracore.runtime.packing import PackedFunction
from paracore.text.tokens import STRAIGHT_QUOTES

WEIGHTS = Path(__file__).parent / "weights"
KIND = "judge"
MATCH_LEVELS = 3

_LONGEST_PAIR = 640  # In subwords.
_LONGEST_WORD = 40  # The most characters kept of a word that both sides have.


def _match_levels(own: Sequence[str], other: Sequence[str]) -> list[int]:
    """Returns per subword 0 if `other` lacks it, 2 if it follows the same one there, or else 1."""
    words, bigrams = set(other), set(itertools.pairwise(["", *other]))
    return [
        (word in words) + ((last, word) in bigrams) for last, word in itertools.pairwise(["", *own])
    ]


def _shortened(source: str, output: str) -> tuple[str, str]:
    """Cuts each very long word that both sides have, such as a URL, since its end tells nothing."""
    for word in re.findall(rf"\S{{{_LONGEST_WORD},}}\w", source):
        if word in output:
            source, output = (text.replace(word, word[:_LONGEST_WORD]) for text in (source, output))
    return source, output


class Judge:
    """An entailment model with a low-rank adapter, which also sees where the two sides differ."""

    def __init__(self, spec: dict[str, Any]):
        self.spec, model = spec, spec["base"]
        self._network, self.base = deberta.load_deberta(model)
        labels = {name.lower(): int(i) for i, name in hub.read_config(model)["id2label"].items()}
        if "entailment" not in labels:
            raise InputError(f"{model} has no label named entailment")
        self._entailment = labels["entailment"]
        self._tokenizer = bert.load_tokenizer(model)
        identity = f"judge {self._network!r} {self._entailment}"
        self._run = PackedFunction(self.logit, _LONGEST_PAIR, identity)

    @classmethod
    def load(cls, folder: Path | None = None, precision: str = "float32") -> "Judge":
        stored = exports.read_model(folder or WEIGHTS, (KIND,))
        judge = cls(stored.spec)
        judge.set_weights(stored.params, precision, stored.spec["base"])
        del judge.base  # Only the merged weights are needed now.
        return judge

    def set_weights(
        self, params: dict[str, Any], precision: str = "float32", base_name: str | None = None
    ) -> None:
        self._weights = devices.replicate(merged(self.base, params, precision, base_name))

    def inputs(self, source: str, output: str) -> dict[str, list[int]]:
        """Encodes a pair with the output as premise, since omission is the commonest fault."""
        source, output = (t.translate(STRAIGHT_QUOTES) for t in _shortened(source, output))
        encoded = self._tokenizer.encode(output, source)
        places = list(zip(encoded.tokens, encoded.sequence_ids, strict=True))
        first, second = ([t.lower() for t, side in places if side == own] for own in (0, 1))
        levels = iter(_match_levels(first, second) + _match_levels(second, first))
        matches = [1 + (0 if side is None else next(levels)) for _, side in places]
        return {"ids": encoded.ids, "matches": matches}  # In `matches`, 0 is padding.

    def logit(self, params: dict[str, Any], batch: dict[str, Array]) -> Array:
        """Returns the log-odds that each output is good, before calibration, at its first subword.

        The shape is [B, S] if the rows are packed, and otherwise [B, 1].
        """
        added = jax.nn.one_hot(batch["matches"] - 1, MATCH_LEVELS) @ params["matches"]
        segments = batch.get("ids_segments", batch["matches"] > 0)
        places = None if "ids_segments" in batch else 1
        logits: Any = self._network.apply({"params": params}, batch["ids"], segments, added, places)
        others = jnp.delete(logits, self._entailment, axis=-1)
        return logits[..., self._entailment] - jax.nn.logsumexp(others, axis=-1)

    def logits(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        found = self._run(self._weights, [self.inputs(*pair) for pair in pairs])
        return np.array([own[0] for own in found])

    def qualities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Returns the probability that each output is good. Both sides are natural text."""
        slope, offset = self.spec["calibration"]
        return (0.5 + 0.5 * np.tanh((slope * self.logits(pairs) + offset) / 2)).tolist()
