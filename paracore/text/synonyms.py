"""The shipped table of words that paraphrases often put in each other's place."""

import functools
import json
from pathlib import Path

from paracore.text import files

Table = dict[str, dict[str, float]]

_VERSION = 1
_TRUSTED_SHARE = 0.06
_SHIPPED = Path(__file__).with_suffix(".json")


def write(path: str, table: Table) -> None:
    """A word a line, so that a change to the table can be read."""
    rows = ",\n".join(f"{json.dumps(word)}: {json.dumps(row)}" for word, row in table.items())
    with files.replacing(path) as stream:
        stream.write(f'{{"format_version": {_VERSION}, "words": {{\n{rows}\n}}}}\n')


@functools.cache
def _table() -> Table:
    return json.loads(_SHIPPED.read_text("utf-8"))["words"]


def of(word: str) -> dict[str, float]:
    """Each synonym, in lower case, and how far to trust it, up to 1."""
    shares = _table().get(word.lower(), {})
    return {other: min(share / _TRUSTED_SHARE, 1.0) for other, share in shares.items()}
