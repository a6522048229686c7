"""Reads the lines of a text file."""

import contextlib
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path

import chardet

from paracore.errors import InputError
from paracore.runtime.files import COMPRESSED

MAX_LINE = 1_000_000  # The most characters in one line.
_SAMPLE = 2**24  # The number of bytes from which the encoding is detected.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")  # Notepad and Excel save these.

Line = tuple[int, str]


def _opened(path: str | Path, encoding: str | None) -> io.TextIOWrapper:
    opener = COMPRESSED.get(Path(path).suffix.lower(), open)
    try:
        raw = io.FileIO(0, closefd=False) if path == "-" else opener(path, "rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    stream = io.BufferedReader(raw, _SAMPLE)
    encoding = encoding or chardet.detect(
        stream.peek(), max_bytes=_SAMPLE, include_encodings=_ENCODINGS
    ).get("encoding")
    if not encoding:
        raise InputError(
            f"{path} does not seem to be text. Save a workbook as CSV, give a compressed file its "
            "extension, or name the --encoding"
        )
    return io.TextIOWrapper(stream, encoding)


def read_lines(path: str | Path, encoding: str | None = None) -> Iterator[Line]:
    """Yields each line's number and its text without the ending. The path `-` is standard input."""
    number = 0
    try:
        with contextlib.closing(_opened(path, encoding)) as text:
            while line := text.readline(MAX_LINE + 1).removeprefix("\ufeff"):
                number, line = number + 1, line.removesuffix("\n")
                if len(line) > MAX_LINE:
                    raise InputError(
                        f"{path}, line {number}: longer than the limit of {MAX_LINE} characters"
                    )
                yield number, line
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path}, after line {number}: {error}; name its --encoding") from error
    except (EOFError, lzma.LZMAError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged after line {number}: {error}") from error
