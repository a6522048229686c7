"""Picks and loads the model that serves a request; the flags that every decoding verb shares."""

from collections.abc import Callable
from functools import partial

from absl import flags

from paracore.metrics import entailment
from paracore.nn import bert
from paracore.requests import Result
from sowreap_jax import SowReap

MODEL = flags.DEFINE_string("model", "auto", "auto, sowreap, or a REAP training run or export.")
_SOW = flags.DEFINE_string("sow", None, "A SOW training run or export; by default the shipped one.")
_PARSER = flags.DEFINE_string("parser", "builtin", "builtin, stanza, or a trained parser's folder.")
_ENCODER = flags.DEFINE_string("encoder", bert.MINILM, "The model for alignment and BERTScore.")
_ENTAILMENT = flags.DEFINE_string("entailment", entailment.DEFAULT_MODEL, "The filter's model.")
_NUM = flags.DEFINE_integer("num", 5, "The most paraphrases of each input.")
_SEED = flags.DEFINE_integer("seed", 0, "Another seed gives other wordings.")
_NOFILTER = flags.DEFINE_bool("nofilter", False, "Return each order's best candidate, unchecked.")
_BEAM = flags.DEFINE_integer("beam", 2, "The width of the beam search.")
_TOP_K = flags.DEFINE_integer("top_k", None, "Sample from this many pieces, with no beam search.")


def paraphraser() -> Callable[..., list[Result]]:
    """The chosen model's `paraphrase`, with the flags' options filled in."""
    model = SowReap.load(
        None if MODEL.value in ("auto", "sowreap") else MODEL.value,
        sow=_SOW.value,
        parser=_PARSER.value,
        encoder=_ENCODER.value,
        entailment=_ENTAILMENT.value,
    )
    return partial(
        model.paraphrase,
        num=_NUM.value,
        seed=_SEED.value,
        nofilter=_NOFILTER.value,
        beam=_BEAM.value,
        top_k=_TOP_K.value,
    )
