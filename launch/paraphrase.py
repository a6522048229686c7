"""Paraphrases English: paraphrase --text="..." or --input=FILE|- [--num=5] [--format=jsonl]."""

import re

from absl import flags

from input_pipeline import bulk, texts
from paracore import cli, controls
from paracore.decoding.selection import MIN_QUALITY
from paracore.errors import InputError
from paracore.requests import Request
from sowreap_cli import models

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
_ORDER = flags.DEFINE_string("order", None, 'The rank of each token in the output: "3 4 1 2 5".')
_FOLLOW = flags.DEFINE_string("follow", None, "A sentence whose word order to take.")
_LENGTH = flags.DEFINE_string("length", None, "The words in the output: 12, or 8-12.")
_INCLUDE = flags.DEFINE_multi_string(
    "include", None, 'A word, phrase or pattern ("a * b $") to have.'
)
_EXCLUDE = flags.DEFINE_multi_string("exclude", None, "A word, phrase or pattern not to have.")
_PROTECT = flags.DEFINE_multi_string("protect", None, "A span that must come back exactly.")
_TEMPLATE = flags.DEFINE_string("template", None, 'The syntax, as in "(S(PP)(,)(NP)(VP)(.))".')
_EXEMPLAR = flags.DEFINE_string("exemplar", None, "A sentence whose syntax to imitate.")
_SIMILARITY = flags.DEFINE_float("similarity", None, "The wanted BERTScore with the input.")
_MIN_QUALITY = flags.DEFINE_float(
    "min_quality", None, f"The least quality of an output, from 0 to 1; by default {MIN_QUALITY}."
)
_LIST = flags.DEFINE_bool("list_templates", False, "Print the commonest templates, and stop.")


def _order() -> list[int] | None:
    if _ORDER.value is None:
        return None
    if not re.fullmatch(r"\[?[0-9, ]+\]?", _ORDER.value):
        raise InputError(
            f"--order takes numbers with spaces or commas between, not {_ORDER.value!r}"
        )
    return [int(rank) for rank in re.findall(r"\d+", _ORDER.value)]


def _shared_controls() -> Request:
    shared = Request(
        "",
        order=_order(),
        follow=_FOLLOW.value,
        length=_LENGTH.value,
        include=_INCLUDE.value,
        exclude=_EXCLUDE.value,
        protect=_PROTECT.value,
        template=_TEMPLATE.value,
        exemplar=_EXEMPLAR.value,
        similarity=_SIMILARITY.value,
        min_quality=_MIN_QUALITY.value,
    )
    controls.read_controls(shared)  # A bad flag gets one message, not one for each input.
    return shared


def main() -> None:
    if _LIST.value:
        for template, share in models.Models().templates().items():
            print(f"{share:6.1%}  {template}")
        return
    source = bulk.Source(
        _TEXT.value, _INPUT.value, _INPUT_FORMAT.value, _COLUMN.value, _SHARD.value
    )
    shared, chosen = _shared_controls(), models.Models()
    bulk.run(
        source,
        shared,
        chosen.paraphrase,
        _OUTPUT.value,
        _FORMAT.value,
        _EXPLAIN.value,
        lambda: f"{chosen.fingerprint()} {chosen.options}",
    )


if __name__ == "__main__":
    cli.run(main)
