"""Paraphrases English: paraphrase --text="..." or --input=FILE|- [--num=5] [--format=jsonl]."""

import dataclasses
from typing import Any

from absl import flags

from paracore.errors import InputError
from paracore.io import bulk, texts
from paracore.pipeline.controls import CONTROLS
from paracore.pipeline.requests import parse_controls
from sowreap_cli import cli, input_flags, model_flags, search_flags

flags.adopt_module_key_flags(input_flags)
flags.adopt_module_key_flags(model_flags)
flags.adopt_module_key_flags(search_flags)
_TEXT = flags.DEFINE_string("text", None, "A sentence or paragraph.")
_INPUT = flags.DEFINE_string("input", None, "A file of texts; - is standard input.")
_INPUT_FORMAT = flags.DEFINE_enum(
    "input_format", "auto", texts.FORMATS, "By default, the extension decides."
)
_COLUMN = flags.DEFINE_string("column", None, "The name or number of the column with the text.")
_SHARD = flags.DEFINE_string("shard", "0/1", "i/n: take every nth input, from number i (from 0).")
_OUTPUT = flags.DEFINE_string("output", None, "A file to write in place of standard output.")
_FORMAT = flags.DEFINE_enum(
    "format", "auto", bulk.OUTPUT_FORMATS, "The output's; by default, the extension decides."
)
_EXPLAIN = flags.DEFINE_bool("explain", False, "Show each paraphrase's quality, order and rules.")
_LIST = flags.DEFINE_bool(
    "list_templates", False, "Print common templates, or those that suit --text."
)
for _control in CONTROLS.values():
    _define = flags.DEFINE_multi_string if _control.is_list else flags.DEFINE_string
    _define(_control.name, None, _control.help)


def _shared_controls() -> dict[str, Any]:
    shared = {}
    for name, control in CONTROLS.items():
        if (text := flags.FLAGS[name].value) is not None:
            try:
                shared[name] = text if control.is_list else control.from_flag(text)
            except ValueError as error:
                raise InputError(f"cannot read --{name}={text}. {control.help}") from error
    parse_controls(shared)  # A bad flag gets one message, not one for each input.
    return shared


def main() -> None:
    if _LIST.value:
        for template, value in model_flags.load().templates(_TEXT.value).items():
            print(f"{template}  {value}" if _TEXT.value else f"{value:6.1%}  {template}")
        return
    source = texts.Source(
        _TEXT.value,
        _INPUT.value,
        _INPUT_FORMAT.value,
        _COLUMN.value,
        _SHARD.value,
        input_flags.ENCODING.value,
        input_flags.HEADER.value,
    )
    shared, paraphraser, options = _shared_controls(), model_flags.load(), search_flags.options()
    bulk.run(
        source,
        shared,
        lambda asked: paraphraser.run(asked, options),
        _OUTPUT.value,
        _FORMAT.value,
        _EXPLAIN.value,
        lambda: paraphraser.settings() | dataclasses.asdict(options),
    )


if __name__ == "__main__":
    cli.run(main)
