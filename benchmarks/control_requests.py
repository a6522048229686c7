"""Prints requests under hard controls as JSON Lines, for `paraphrase --num=1` and `quality.py`.

control_requests.py [--paraphrased=PAIRS] [--references=news_test.tsv] [--each=200]

Each request's `id` is its kind, a colon and a number.
"""

import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from absl import flags

from cpgn_jax import constraints, scoring
from input_pipeline import pairs
from paracore.syntax.templates import Template
from paracore.text.lexical import is_content_word
from paracore.text.patterns import words_in
from sowreap_cli import cli

_PARAPHRASED = flags.DEFINE_string(
    "paraphrased", None, "Sentences with a good paraphrase each, for requests as users make them."
)
_REFERENCES = flags.DEFINE_string("references", None, "Pairs, to draw from as CPGN's paper does.")
_EACH = flags.DEFINE_integer("each", 200, "The most requests of each kind.")

Controls = dict[str, Any]
Draw = Callable[[pairs.Pair, np.random.Generator], Controls]


def _one_of(name: str, options: list[str], rng: np.random.Generator) -> Controls:
    return {name: [options[rng.integers(len(options))]]} if options else {}


def _common_words(text: str) -> list[str]:
    return [word for word in words_in(text) if word.isalpha() and word.islower()]


def _ban(pair: pairs.Pair, rng: np.random.Generator) -> Controls:
    return _one_of("exclude", list(filter(is_content_word, _common_words(pair.source))), rng)


def _require(pair: pairs.Pair, rng: np.random.Generator) -> Controls:
    known = set(words_in(pair.source.lower()))
    new = [w for w in _common_words(pair.target) if is_content_word(w) and w not in known]
    return _one_of("include", new, rng)


def _length(pair: pairs.Pair, rng: np.random.Generator) -> Controls:
    own = len(pair.source.split())
    return {"length": int(rng.integers(math.ceil(0.75 * own), math.floor(1.25 * own) + 1))}


def _protect(pair: pairs.Pair, rng: np.random.Generator) -> Controls:
    words, size = words_in(pair.source), int(rng.integers(2, 4))
    runs = (words[start : start + size] for start in range(len(words) - size + 1))
    spans = [" ".join(run) for run in runs if is_content_word(run[-1])]
    return _one_of("protect", [span for span in spans if span in pair.source], rng)


def _from_reference(*names: str) -> Draw:
    def draw(pair: pairs.Pair, rng: np.random.Generator) -> Controls:
        facts = constraints.Pair(pair.source, pair.target, lambda: Template(""), 0)
        values = constraints.draw_values(constraints.types_named(names), facts, rng, 0, False)
        request = scoring.as_request(pair.source, values)
        return {name: getattr(request, name) for name in names} if len(values) == len(names) else {}

    return draw


_AS_USERS_ASK = {"ban": _ban, "require": _require, "length": _length, "protect": _protect}
_AS_THE_PAPER = {
    "reference length": _from_reference("length"),
    "reference include": _from_reference("include"),
    "reference exclude": _from_reference("exclude"),
    "reference all three": _from_reference("length", "include", "exclude"),
}


def main() -> None:
    for path, kinds in ((_PARAPHRASED.value, _AS_USERS_ASK), (_REFERENCES.value, _AS_THE_PAPER)):
        found = pairs.read_test_set(path) if path else []
        for seed, (kind, draw) in enumerate(kinds.items()):
            rng = np.random.default_rng(seed)
            drawn = [(found[i].source, draw(found[i], rng)) for i in rng.permutation(len(found))]
            for number, (text, controls) in enumerate([d for d in drawn if d[1]][: _EACH.value]):
                print(json.dumps({"id": f"{kind}:{number}", "text": text, **controls}))


if __name__ == "__main__":
    cli.run(main)
