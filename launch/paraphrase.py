"""Paraphrases English: paraphrase --text="..." or --input=FILE|- [--num=5] [--format=jsonl]."""

import contextlib
import itertools
import os
import re
import sys
from collections.abc import Iterator

from absl import flags

from paracore import cli, controls, request_files, requests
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
_LENGTH = flags.DEFINE_string("length", None, "The words in the output: 12, or 8-12.")
_INCLUDE = flags.DEFINE_multi_string(
    "include", None, 'A word, phrase or pattern ("a * b $") to have.'
)
_EXCLUDE = flags.DEFINE_multi_string("exclude", None, "A word, phrase or pattern not to have.")
_PROTECT = flags.DEFINE_multi_string("protect", None, "A span that must come back exactly.")
_TEMPLATE = flags.DEFINE_string("template", None, 'The syntax, as in "(S(PP)(,)(NP)(VP)(.))".')
_EXEMPLAR = flags.DEFINE_string("exemplar", None, "A sentence whose syntax to imitate.")
_SIMILARITY = flags.DEFINE_float("similarity", None, "The wanted BERTScore with the input.")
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
    )
    controls.read_controls(shared)  # A bad flag gets one message, not one for each input.
    return shared


def _results() -> Iterator[Result]:
    shared, chosen, many = _shared_controls(), models.Models(), _INPUT.value is not None
    items: Iterator[Request | Result] = iter([Request(_TEXT.value or "", id=1)])
    if _INPUT.value is not None:
        items = request_files.read_requests(_INPUT.value, _INPUT_FORMAT.value)
    unseen = set(_PROTECT.value or ()) if many else set()
    while chunk := list(itertools.islice(items, requests.CHUNK)):
        asked = [requests.with_shared(i, shared, many) for i in chunk if isinstance(i, Request)]
        unseen -= {span for span in unseen for request in asked if span in str(request.text)}
        served = iter(chosen.paraphrase(asked))
        yield from (next(served) if isinstance(item, Request) else item for item in chunk)
    for span in sorted(unseen):
        cli.log.warning("warning: no input has the protected span %r", span)


def main() -> None:
    if _LIST.value:
        for template, share in models.Models().templates().items():
            print(f"{share:6.1%}  {template}")
        return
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
