"""The flags that say how many paraphrases to find, and how."""

import dataclasses

from absl import flags

from paracore.types import Options

flags.DEFINE_integer("num", 5, "The most paraphrases of each input.")
flags.DEFINE_integer("seed", 0, "Another seed gives other wordings.")
flags.DEFINE_bool("nofilter", False, "Return the best candidates, meaning unchecked.")
flags.DEFINE_bool("nohard", False, "Leave the hard controls to the model alone.")
flags.DEFINE_integer("beam", None, "The beam's width; by default 2, or 4 under controls.")
flags.DEFINE_integer("top_k", None, "Sample from this many subwords, with no beam search.")


def options() -> Options:
    given = flags.FLAGS.flag_values_dict()
    return Options(**{field.name: given[field.name] for field in dataclasses.fields(Options)})
