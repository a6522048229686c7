"""The flags that choose the models, which every verb that decodes shares."""

from absl import flags

import sowreap
from paracore.nn import bert, precision

MODEL = flags.DEFINE_string("model", "auto", "auto, sowreap, cpgn, or a training run or export.")
flags.DEFINE_string("sow", None, "A SOW training run or export; by default the shipped one.")
flags.DEFINE_string("parser", "builtin", "builtin, stanza, or a trained parser's folder.")
flags.DEFINE_string("encoder", bert.MINILM, "The model for alignment and BERTScore.")
flags.DEFINE_string("judge", None, "A judge's run or export; by default the shipped one.")
flags.DEFINE_enum(
    "precision",
    precision.FASTEST,
    precision.CHOICES,
    "That of matrix products.",
)


def load(model: str | None = None) -> sowreap.Paraphraser:
    names = ("sow", "parser", "encoder", "judge", "precision")
    given = flags.FLAGS.flag_values_dict()
    return sowreap.load(model or MODEL.value, **{name: given[name] for name in names})
