"""Adds paraphrases to a data set: augment --input=FILE|DIR --output=FILE|DIR [--num=4]."""

import dataclasses

from absl import flags

from paracore.errors import InputError
from paracore.pipeline.controls import CONTROLS
from paracore.types import Options
from sowreap.augmenting import formats, job
from sowreap_cli import cli, input_flags, model_flags

flags.adopt_module_key_flags(input_flags)
flags.adopt_module_key_flags(model_flags)
_INPUT = flags.DEFINE_string(
    "input", None, "CSV, TSV, JSON Lines, Rasa YAML, CoNLL, or a folder of seq.in and seq.out."
)
_OUTPUT = flags.DEFINE_string("output", None, "The file or folder to write, in the same format.")
_INPUT_FORMAT = flags.DEFINE_enum(
    "input_format", "auto", formats.FORMATS, "By default, the extension decides."
)
_COLUMN = flags.DEFINE_string("column", None, "The column with the text; by default, text.")
_LABEL = flags.DEFINE_string(
    "label", None, "The column with the label; by default, label, intent or category."
)
_NUM = flags.DEFINE_integer("num", 4, "The most new rows for each original.")
_SEED = flags.DEFINE_integer("seed", 0, "Another seed gives other wordings.")
_STRENGTH = flags.DEFINE_string("strength", None, CONTROLS["strength"].help)
_MIN_QUALITY = flags.DEFINE_float("min_quality", None, CONTROLS["min_quality"].help)


def main() -> None:
    if _INPUT.value is None or _OUTPUT.value is None:
        raise InputError("give both --input and --output")
    source = formats.Input(
        _INPUT.value,
        _INPUT_FORMAT.value,
        _COLUMN.value,
        _LABEL.value,
        input_flags.ENCODING.value,
        input_flags.HEADER.value,
    )
    given = (flag for flag in (_STRENGTH, _MIN_QUALITY) if flag.value is not None)
    options, paraphraser = Options(num=_NUM.value, seed=_SEED.value), model_flags.load()
    job.run(
        source,
        _OUTPUT.value,
        lambda asked: paraphraser.run(asked, options),
        lambda texts: paraphraser.tools.encoder.sentence_vectors(texts),
        options.num,
        {flag.name: flag.value for flag in given},
        lambda: paraphraser.settings() | dataclasses.asdict(options),
    )


if __name__ == "__main__":
    cli.run(main)
