"""Writes an output file in the encoding and the line ending of its input."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from paracore.io.dialects import Dialect
from paracore.io.lines import TextFile, ending_of
from paracore.runtime import files


def dialect_of(path: str | Path, encoding: str | None) -> Dialect:
    """Returns a file's encoding, and the ending of its first line."""
    file = TextFile(path, encoding)
    _, first = next(file.lines(), (0, ""))
    return Dialect(encoding=file.encoding, newline=ending_of(first), mark=file.mark)


@contextlib.contextmanager
def writer(path: str | Path, dialect: Dialect) -> Iterator[Callable[[str], object]]:
    """Yields a function that writes text. The file is replaced only once the block succeeds."""
    with files.saving(path) as stream:
        stream.write(dialect.encode("", is_start=True))
        yield lambda text: stream.write(dialect.encode(text, is_start=False))
