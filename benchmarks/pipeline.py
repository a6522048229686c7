"""Times the whole default pipeline at five outputs against bare T5-base `generate` at beam 10.

The peer has random weights, and each of its batches writes exactly as many subwords as its mean
input has. That is what a paraphrase takes, and it spares the peer any wait for a long hypothesis.
"""

import functools
import statistics

import peers
import timing
import transformers
from absl import flags

from paracore.nn.precision import PRECISIONS
from paracore.text.style import Sentence
from sowreap_cli import cli
from sowreap_jax import SowReap

_PRECISION = flags.DEFINE_enum("precision", "float32", PRECISIONS, "Of our matrix products.")
_SIZES = flags.DEFINE_list("sizes", ["8", "32"], "The peer's batch sizes to try.")
_T5_BASE = {"d_model": 768, "d_ff": 3072, "num_layers": 12, "num_heads": 12}


def main() -> None:
    texts, ours = timing.sentences(64), SowReap.load(precision=_PRECISION.value)
    seconds, compiling, _ = timing.warmed(lambda: ours.paraphrase(texts, num=5))
    rates = {"ours": len(texts) / seconds, "transformers": 0.0}
    config = transformers.T5Config(**_T5_BASE, decoder_start_token_id=0)
    model = transformers.T5ForConditionalGeneration(config).eval()
    inputs = sorted((ours.model.codec.encode(Sentence.of(text)) for text in texts), key=len)

    def generate(size: int) -> None:
        for batch in (inputs[start : start + size] for start in range(0, len(inputs), size)):
            length = round(statistics.fmean(map(len, batch)))
            engine = peers.transformers_engine(
                model, 10, num_return_sequences=5, min_new_tokens=length
            )
            engine(batch, length, size)

    for size in map(int, _SIZES.value):
        rate = len(texts) / timing.timed(functools.partial(generate, size))[0]
        rates["transformers"] = max(rates["transformers"], rate)
    timing.report(sentences=len(texts), compile_seconds=compiling, **rates)


if __name__ == "__main__":
    cli.run(main)
