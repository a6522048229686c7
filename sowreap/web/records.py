"""Reads the records of a request to paraphrase, and serves them in small groups."""

import dataclasses
import functools
from collections.abc import Sequence

import fastapi

from paracore.errors import InputError
from paracore.io import items, result_files
from paracore.pipeline import values
from paracore.text.sentences import sentence_spans
from paracore.types import Options
from sowreap.paraphraser import Paraphraser

MAX_RECORDS, MAX_SENTENCES = 64, 256
GROUP_SENTENCES = 8  # A request gives others their turn after a group of this size.
_OPTIONS = ("num", "seed")  # The options that a record may set for itself.


@dataclasses.dataclass
class Group:
    """Records that share their options and are served together, by their places in the request."""

    options: Options
    records: dict[int, items.Item] = dataclasses.field(default_factory=dict)
    sentences: int = 0


def read(body: str) -> tuple[list[items.Item], type | None]:
    """Returns the items and the body's shape: dict for an object, list for an array, else None."""
    lines = [(n, line) for n, line in enumerate(body.split("\n"), 1) if line.strip()]
    shape: type | None
    try:
        whole = items.parse_json(body)
    except InputError:
        if len(lines) < 2:
            raise
        found, shape = [items.from_json(*line) for line in lines], None
    else:
        records, shape = (whole, list) if isinstance(whole, list) else ([whole], dict)
        found = [items.from_fields(*numbered) for numbered in enumerate(records, 1)]
    if len(found) > MAX_RECORDS:
        raise fastapi.HTTPException(413, f"{len(found)} records; the limit is {MAX_RECORDS}")
    return [items.numbered(item, number) for number, item in enumerate(found, 1)], shape


def check_sentences(count: int) -> None:
    if count > MAX_SENTENCES:
        raise fastapi.HTTPException(413, f"{count} sentences; the limit is {MAX_SENTENCES}")


def _sentences_in(item: items.Item) -> int:
    """A record that is going to be refused costs nothing, and so it has no sentences."""
    try:
        return 0 if item.error else len(sentence_spans(values.text("text", item.request.text)))
    except InputError:
        return 0


def _with_options(item: items.Item, shared: Options) -> tuple[items.Item, Options]:
    """Takes a record's own options out of its carried fields. A bad one becomes its error."""
    own = {name: item.carried[name] for name in _OPTIONS if item.carried.get(name) is not None}
    carried = {name: value for name, value in item.carried.items() if name not in _OPTIONS}
    item = dataclasses.replace(item, carried=carried)
    try:
        return item, dataclasses.replace(shared, **own)
    except InputError as error:
        return dataclasses.replace(item, error=item.error or str(error)), shared


def grouped(found: Sequence[items.Item], shared: Options) -> list[Group]:
    """Puts every record in a group. A record is never divided, however long it is."""
    groups: list[Group] = []
    latest: dict[Options, Group] = {}
    for place, given in enumerate(found):
        item, options = _with_options(given, shared)
        count, group = _sentences_in(item), latest.get(options)
        if group is None or group.sentences + count > GROUP_SENTENCES:
            group = latest[options] = Group(options)
            groups.append(group)
        group.records[place] = item
        group.sentences += count
    check_sentences(sum(group.sentences for group in groups))
    return groups


def serve(paraphraser: Paraphraser, groups: Sequence[Group]) -> list[dict[int, str]]:
    """Serves groups that have the same options. Each gets its records' lines of JSON, by place."""
    run = functools.partial(paraphraser.run, options=groups[0].options)
    results = iter(items.served([x for group in groups for x in group.records.values()], run))
    return [
        {place: result_files.as_json(next(results), x.carried) for place, x in own.records.items()}
        for own in groups
    ]
