"""Times the paper's REAP at ten orders a sentence and beam 10, as a share of the peak matmul rate.

Only the products that a finished search needs are counted: none for padding or for a row that is
done. Without --model the weights are random, and every row runs to its limit.
"""

from pathlib import Path

import numpy as np
import timing
from absl import flags

from paracore.nn.ordered_transformer import NetworkConfig
from paracore.runtime import exports
from paracore.search.beam import Search
from paracore.text.style import Sentence
from paracore.text.vocabulary import Vocabulary
from paracore.training import losses
from sowreap_cli import cli
from sowreap_cli.configs import reap as paper
from sowreap_jax import reap
from sowreap_jax.kinds import REAP_KINDS, SOW_WEIGHTS

_MODEL = flags.DEFINE_string("model", None, "A run or export of configs/reap.py.")
_ORDERS = _BEAMS = 10


def _model() -> reap.Reap:
    if _MODEL.value:
        return exports.load_model(Path(_MODEL.value), REAP_KINDS)
    vocabulary = exports.read_model(SOW_WEIGHTS, ("sow",)).vocabulary
    spec = {"kind": "reap", "vocab_size": len(Vocabulary(vocabulary)), **paper.get_config().model}
    model = reap.PaperReap(spec, vocabulary)
    model.set_weights(losses.initial_params(model.network, ["order"], 0))
    return model


def _operations(config: NetworkConfig, read: int, written: int) -> float:
    """Returns the FLOPs of one search. The encoder runs once for all of a sentence's orders."""
    width, feed_forward = config.layer.width, 2 * config.layer.inner_width
    encoder = read * (4 * width + feed_forward + 2 * read) / _ORDERS + read * 2 * width
    step = 6 * width + feed_forward + 2 * read + written
    output = written * _BEAMS * (config.layers * step + config.vocab_size)
    return 2 * width * (config.layers * encoder + output)


def main() -> None:
    model, rng = _model(), np.random.default_rng(0)
    jobs = [
        reap.ReapJob(sentence, tuple(rng.permutation(len(sentence.words)) + 1))
        for sentence in map(Sentence.of, timing.sentences(64))
        for _ in range(_ORDERS)
    ]
    seconds, compiling, found = timing.warmed(lambda: model.search(jobs, Search(_BEAMS)))
    operations = sum(
        _operations(
            model.network.config,
            len(example["ids"]),
            len(own[0].ids) + 1 if own else example["limit"],
        )
        for example, own in zip(map(model.example, jobs), found, strict=True)
    )
    rate = timing.matrix_rate()
    timing.report(
        sentences_per_second=len(jobs) / _ORDERS / seconds,
        compile_seconds=compiling,
        gflops=operations / seconds / 1e9,
        matrix_gflops=rate / 1e9,
        share=operations / seconds / rate,
    )


if __name__ == "__main__":
    cli.run(main)
