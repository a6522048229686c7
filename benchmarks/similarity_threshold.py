"""Calibrates the filter's similarity threshold: similarity_threshold.py --input=DEV_PAIRS."""

import json

import numpy as np
from absl import flags

from input_pipeline.pairs import read_test_set
from paracore.judging.similarity import WordEncoder
from sowreap_cli import cli

_INPUT = flags.DEFINE_string("input", None, "True paraphrase pairs.", required=True)


def main() -> None:
    pairs, encoder = read_test_set(_INPUT.value), WordEncoder()
    true = encoder.bertscores([(pair.source, pair.target) for pair in pairs])
    false = encoder.bertscores([(p.source, pairs[i - 1].target) for i, p in enumerate(pairs)])
    threshold = float(np.percentile(true, 5))
    passing = float(np.mean(np.array(false) >= threshold))
    print(json.dumps({"keeps_95_percent": round(threshold, 3), "mismatched_passing": passing}))


if __name__ == "__main__":
    cli.run(main)
