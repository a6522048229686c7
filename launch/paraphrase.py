"""Paraphrases English: paraphrase --text="..." or --input=FILE|- [--num=5] [--format=jsonl]."""

import contextlib
import itertools
import os
import re
import sys
from collections.abc import Iterator

from absl import flags

from paracore import cli, request_files, requests
from paracore.errors import InputError
from paracore.requests import Request, Result
from paracore.text import files
from sowreap_cli import models

_TEXT = flags.DEFINE_string("text", None, "A sentence or paragraph.")
_INPUT = flags.DEFINE_string("input", None, "A file of texts, one a line; - is standard input.")
_INPUT_FORMAT = flags.DEFINE_enum(
    "input_format", "auto", request_files.INPUT_FORMATS, "By default, the extension decides."
)
_OUTPUT = flags.DEFINE_string("output", None, "A file to write in place of standard output.")
_FORMAT = flags.DEFINE_enum("format", "text", ["text", "jsonl"], "The output's format.")
_EXPLAIN = flags.DEFINE_bool("explain", False, "Show each paraphrase's order and SOW's rules.")
_ORDER = flags.DEFINE_string("order", None, 'The rank of each token in the output: "3 4 1 2 5".')
_FOLLOW = flags.DEFINE_string("follow", None, "A sentence whose word order to take.")


def _order() -> list[int] | None:
    if _ORDER.value is None:
        return None
    if not re.fullmatch(r"\[?[0-9, ]+\]?", _ORDER.value):
        raise InputError(
            f"--order takes numbers with spaces or commas between, not {_ORDER.value!r}"
        )
    return [int(rank) for rank in re.findall(r"\d+", _ORDER.value)]


def _results() -> Iterator[Result]:
    order = _order()
    items: Iterator[Request | Result] = iter([Request(_TEXT.value or "", id=1)])
    if _INPUT.value is not None:
        items = request_files.read_requests(_INPUT.value, _INPUT_FORMAT.value)
    paraphrase = None
    while chunk := list(itertools.islice(items, requests.CHUNK)):
        paraphrase = paraphrase or models.paraphraser()
        readable = [item for item in chunk if isinstance(item, Request)]
        served = iter(paraphrase(readable, order=order, follow=_FOLLOW.value))
        yield from (next(served) if isinstance(item, Request) else item for item in chunk)


def main() -> None:
    if (_TEXT.value is None) == (_INPUT.value is None):
        raise InputError("give either --text or --input")
    paths = (_INPUT.value or "", _OUTPUT.value or "")
    if all(map(os.path.isfile, paths)) and os.path.samefile(*paths):
        raise InputError(f"--output would overwrite the input, {_INPUT.value}")
    target = files.replacing(_OUTPUT.value) if _OUTPUT.value else contextlib.nullcontext(sys.stdout)
    tally = cli.Tally()
    with target as output:
        for result in _results():
            place = f"input {result.id}: " if _INPUT.value else ""
            tally.add(result.error and place + result.error)
            if _FORMAT.value == "jsonl":
                output.write(request_files.as_json(result))
            else:
                output.write(request_files.as_text(result, _EXPLAIN.value) + "\n" * bool(place))
                for note in result.notes:
                    cli.log.warning("note: %s%s", place, note)
            output.flush()
        tally.finish()


if __name__ == "__main__":
    cli.run(main)
