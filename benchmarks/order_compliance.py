"""How closely REAP follows a reference's order: order_compliance.py --input=PAIRS.

Only pairs that are strongly reordered count. The realised order is derived from the output just
as the requested one is from the reference.
"""

import json
from collections.abc import Sequence

import numpy as np
from absl import flags

from input_pipeline.pairs import read_test_set
from paracore import cli
from paracore.metrics import lexical, similarity
from paracore.syntax import orders
from paracore.syntax.parser import load_parser
from paracore.text.style import Sentence, Style
from sowreap_jax import Request, SowReap

_INPUT = flags.DEFINE_string("input", None, "A pair file.", required=True)
_MODEL = flags.DEFINE_string("model", None, "A REAP run or export; by default the shipped one.")
_REORDERED_BELOW = 0.6


def main() -> None:
    pairs = [
        pair
        for pair in read_test_set(_INPUT.value)
        if lexical.shared_word_tau(*map(lexical.bare_words, (pair.source, pair.target)))
        < _REORDERED_BELOW
    ]
    sources = [pair.source for pair in pairs]
    parses = load_parser().parse([Style.of(text).tokenize(text) for text in sources])
    encoder = similarity.WordEncoder()
    encoded = encoder.encode([parse.words for parse in parses])

    def orders_in(texts: Sequence[str]) -> list[orders.Order]:
        others = encoder.encode([Sentence.of(text).words for text in texts])
        return [
            orders.phrasal(parse.words, parse.heads, similarity.word_similarity(a, b))
            for parse, a, b in zip(parses, encoded, others, strict=True)
        ]

    requested = orders_in([pair.target for pair in pairs])
    asked = [Request(text, order=order) for text, order in zip(sources, requested, strict=True)]
    results = SowReap.load(_MODEL.value).paraphrase(asked, num=1, nofilter=True)
    outputs = [r.paraphrases[0].text if r.paraphrases else r.source for r in results]
    report = {
        "pairs": len(pairs),
        "unanswered_and_scored_as_copies": sum(not r.paraphrases for r in results),
    }
    taus = {
        name: round(float(np.mean(list(map(lexical.kendall_tau, requested, orders_in(texts))))), 3)
        for name, texts in (("tau", outputs), ("copy_tau", sources))
    }
    print(json.dumps(report | taus))


if __name__ == "__main__":
    cli.run(main)
