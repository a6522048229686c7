"""Times the default pipeline at three outputs against bare `generate` at beam 10, on one base.

The peer has REAP's merged weights and rewords each sentence in its own order. Both are timed in
bulk, where the peer's best batch size counts, and then on single sentences of about 15 words.
"""

import functools
import statistics

import peers
import timing
from absl import flags

from paracore.nn import lora
from paracore.nn.precision import CHOICES, FASTEST, resolved
from paracore.runtime import exports
from paracore.text.style import Sentence
from sowreap_cli import cli
from sowreap_jax import SowReap, reap
from sowreap_jax.kinds import REAP_KINDS, REAP_WEIGHTS

_PRECISION = flags.DEFINE_enum("precision", FASTEST, CHOICES, "Of our matrix products.")
_SIZES = flags.DEFINE_list("sizes", ["8", "32"], "The peer's batch sizes to try.")
_OUTPUTS, _BEAMS, _TYPICAL_WORDS, _SINGLES = 3, 10, 15, 5


def main() -> None:
    texts, ours = timing.sentences(64), SowReap.load(precision=_PRECISION.value)
    stored = exports.read_model(REAP_WEIGHTS, REAP_KINDS)
    bare = reap.T5Reap(stored.spec)
    model = peers.with_weights(stored.spec["base"], lora.merge(bare.base, stored.params))
    engine = peers.transformers_engine(model, _BEAMS, num_return_sequences=_OUTPUTS)

    def generate(own: list[str], size: int) -> float:
        examples = [bare.example(reap.ReapJob(Sentence.of(t), None).copying()) for t in own]
        inputs, limit = (
            sorted((e["ids"] for e in examples), key=len),
            max(e["limit"] for e in examples),
        )
        return timing.timed(functools.partial(engine, inputs, limit, size))[0]

    seconds, compiling, _ = timing.warmed(lambda: ours.paraphrase(texts, num=_OUTPUTS))
    generate(texts[:1], 1)  # Its first call is slower too.
    theirs = min(generate(texts, int(size)) for size in _SIZES.value)
    rates = {"ours": len(texts) / seconds, "transformers": len(texts) / theirs}
    precision = resolved(_PRECISION.value)
    timing.report(sentences=len(texts), precision=precision, compile_seconds=compiling, **rates)

    typical = sorted(texts, key=lambda text: abs(len(text.split()) - _TYPICAL_WORDS))[:_SINGLES]
    singles = (functools.partial(ours.paraphrase, text, num=1) for text in typical)
    timing.report(
        one_sentence_seconds=statistics.median(timing.warmed(single)[0] for single in singles),
        transformers_seconds=statistics.median(generate([text], 1) for text in typical),
    )


if __name__ == "__main__":
    cli.run(main)
