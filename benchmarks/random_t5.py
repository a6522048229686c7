"""Times a T5 of Flan-T5-base's size with random weights, beside Transformers on the same device.

It downloads nothing. Both engines run a beam search of a fixed number of steps.
"""

import functools
import tempfile

import numpy as np
import peers
import timing
import transformers
from absl import flags

from paracore.nn import t5
from paracore.nn.layout import for_inference
from paracore.runtime import devices
from paracore.search.beam import Search
from paracore.search.decoder import Decoder
from paracore.search.interfaces import FlaxStepModel
from paracore.search.logit_bias import LogitBias
from sowreap_cli import cli

_ROWS = flags.DEFINE_integer("rows", 64, "The sentences in the batch.", lower_bound=1)
_BEAMS, _SUBWORDS = 4, 32  # The input and the output are equally long.
_SHAPE = {"d_model": 768, "d_ff": 2048, "num_layers": 12, "num_heads": 12}


def _operations(config: t5.T5Config) -> float:
    """Returns the FLOPs of one sentence's products with weights."""
    layer = 6 * config.width + 3 * config.inner_width  # Each side makes half of cross-attention.
    step = config.decoder_layers * layer + config.vocab_size
    return 2.0 * _SUBWORDS * config.width * (config.encoder_layers * layer + _BEAMS * step)


def main() -> None:
    settings = {"feed_forward_proj": "gated-gelu", "decoder_start_token_id": t5.PAD, **_SHAPE}
    theirs = transformers.T5ForConditionalGeneration(transformers.T5Config.from_dict(settings))
    inputs = np.random.default_rng(0).integers(3, 32_000, (_ROWS.value, _SUBWORDS)).tolist()
    no_bias = {"biased": [t5.PAD], "biases": [0.0]}
    examples = [{"ids": ids, "limit": _SUBWORDS, **no_bias} for ids in inputs]
    with tempfile.TemporaryDirectory() as folder:
        theirs.save_pretrained(folder)
        network, params = t5.load_t5(folder)
        model, size = FlaxStepModel(network, t5.PAD, t5.EOS), len(inputs) * _BEAMS * _SUBWORDS
        decoder = Decoder(model, LogitBias([t5.EOS]), size)
        weights = devices.replicate(for_inference(params))
        seconds, compiling, _ = timing.warmed(lambda: decoder(weights, examples, Search(_BEAMS)))
    theirs.to(timing.torch_device()).eval()
    engine = peers.transformers_engine(theirs, _BEAMS, min_new_tokens=_SUBWORDS)
    peer_seconds = timing.warmed(functools.partial(engine, inputs, _SUBWORDS, len(inputs)))[0]
    timing.report(
        sentences_per_second=len(inputs) / seconds,
        transformers=len(inputs) / peer_seconds,
        compile_seconds=compiling,
        share=len(inputs) * _operations(network.config) / seconds / timing.matrix_rate(),
    )


if __name__ == "__main__":
    cli.run(main)
