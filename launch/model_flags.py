"""The flags that choose the models and the search, which every verb that decodes shares."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from absl import flags

import sowreap
from paracore.nn import bert, precision
from paracore.types import Options

MODEL = flags.DEFINE_string("model", "auto", "auto, sowreap, cpgn, or a training run or export.")
flags.DEFINE_string("sow", None, "A SOW training run or export; by default the shipped one.")
flags.DEFINE_string("parser", "builtin", "builtin, stanza, or a trained parser's folder.")
flags.DEFINE_string("encoder", bert.MINILM, "The model for alignment and BERTScore.")
flags.DEFINE_string("judge", None, "A judge's run or export; by default the shipped one.")
flags.DEFINE_enum("precision", "float32", precision.PRECISIONS, "That of matrix products.")
flags.DEFINE_integer("num", 5, "The most paraphrases of each input.")
flags.DEFINE_integer("seed", 0, "Another seed gives other wordings.")
flags.DEFINE_bool("nofilter", False, "Return the best candidates, meaning unchecked.")
flags.DEFINE_bool("nohard", False, "Leave the hard controls to the model alone.")
flags.DEFINE_integer("beam", None, "The beam's width; by default 2, or 6 under controls.")
flags.DEFINE_integer("top_k", None, "Sample from this many subwords, with no beam search.")


def _values(names: Iterable[str]) -> dict[str, Any]:
    return {name: flags.FLAGS[name].value for name in names}


def load(model: str | None = None) -> sowreap.Paraphraser:
    names = ("sow", "parser", "encoder", "judge", "precision")
    return sowreap.load(model or MODEL.value, **_values(names))


def options() -> Options:
    return Options(**_values(field.name for field in dataclasses.fields(Options)))
