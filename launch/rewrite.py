"""Rewords a Markdown or text document: rewrite --input=FILE|- [--output=FILE] [--diff=FILE]."""

import dataclasses

from absl import flags

from paracore.errors import InputError
from paracore.pipeline.controls import CONTROLS
from paracore.types import Options
from sowreap.rewriting import command
from sowreap.rewriting.document import MIN_QUALITY
from sowreap_cli import cli, model_flags

flags.adopt_module_key_flags(model_flags)
_INPUT = flags.DEFINE_string("input", None, "A Markdown or plain-text file; - is standard input.")
flags.DEFINE_enum("input_format", "auto", command.FORMATS, "By default, the extension decides.")
flags.DEFINE_string("encoding", None, "The input's, if not UTF-8, -16 or Windows-1252.")
flags.DEFINE_string("output", None, "A file to write in place of standard output.")
flags.DEFINE_string("diff", None, "An HTML file to write, which shows each change for review.")
flags.DEFINE_string("glossary", None, "A file of terms that must not be reworded, one a line.")
flags.DEFINE_string("strength", None, CONTROLS["strength"].help)
flags.DEFINE_float("min_quality", None, f"The least quality of a change; by default {MIN_QUALITY}.")
_SEED = flags.DEFINE_integer("seed", 0, "Another seed gives other wordings.")


def main() -> None:
    if not _INPUT.value:
        raise InputError("give --input=FILE, or --input=- for standard input")
    given = flags.FLAGS.flag_values_dict()
    names = (field.name for field in dataclasses.fields(command.Flags))
    paraphraser, options = model_flags.load(), Options(num=1, seed=_SEED.value)
    command.run(
        command.Flags(**{name: given[name] for name in names}),
        lambda asked: paraphraser.run(asked, options),
        lambda: paraphraser.settings() | dataclasses.asdict(options),
    )


if __name__ == "__main__":
    cli.run(main)
