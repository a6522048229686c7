"""Reads a text file, whole or line by line."""

import codecs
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
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")  # Notepad and Excel save these.
_MARK = "\ufeff"

Line = tuple[int, str]


def _as_saved(encoding: str, opening: bytes) -> tuple[str, str]:
    """Returns the encoding and the mark to write. Python's `utf-16` would lose the byte order."""
    name = codecs.lookup(encoding).name
    if name in ("utf-16", "utf-32") and opening.startswith(_MARK.encode(f"{name}-be")):
        return f"{name}-be", _MARK
    is_marked = name.startswith("utf") and opening.startswith(_MARK.encode(name))
    return "utf-8" if encoding == "ascii" else encoding, _MARK if is_marked else ""


class TextFile:
    """A file that can be read once. The path `-` is standard input.

    To write text as the file has it, put `mark` before the text and use `encoding`. The `mark` is
    the file's byte-order mark if the encoding does not write that by itself, or else empty.
    """

    def __init__(self, path: str | Path, encoding: str | None = None):
        self.path, self._count = path, 0
        opener = COMPRESSED.get(Path(path).suffix.lower(), open)
        try:
            raw = io.FileIO(0, closefd=False) if path == "-" else opener(path, "rb")
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        stream = io.BufferedReader(raw, _SAMPLE)
        with self._explaining_faults():
            encoding = encoding or chardet.detect(
                stream.peek(), max_bytes=_SAMPLE, include_encodings=_ENCODINGS
            ).get("encoding")
            if not encoding:
                raise InputError(
                    f"{path} does not seem to be text. Save a workbook as CSV, give a compressed "
                    "file its extension, or name the --encoding"
                )
            self.encoding, self.mark = _as_saved(encoding, stream.peek()[:4])
            self._text = io.TextIOWrapper(stream, self.encoding, newline="")

    @contextlib.contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"{self.path}, after line {self._count}: {error}; name its --encoding"
            ) from error
        except (EOFError, lzma.LZMAError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{self.path} is damaged after line {self._count}: {error}") from error

    def lines(self) -> Iterator[Line]:
        """Yields each line's number, and its text with the ending that it has in the file."""
        with self._explaining_faults(), self._text:
            while line := self._text.readline(MAX_LINE + 2).removeprefix(_MARK):
                self._count += 1
                if len(line.rstrip("\r\n")) > MAX_LINE:
                    raise InputError(
                        f"{self.path}, line {self._count}: longer than the limit of {MAX_LINE} "
                        "characters"
                    )
                yield self._count, line

    def read(self) -> str:
        return "".join(line for _, line in self.lines())


def ending_of(line: str) -> str:
    """Returns a line's ending, or a line feed if it has none."""
    return line[len(line.rstrip("\r\n")) :] or "\n"


def read_lines(path: str | Path, encoding: str | None = None) -> Iterator[Line]:
    """Yields each line's number and its text without the ending."""
    for number, line in TextFile(path, encoding).lines():
        yield number, line.rstrip("\r\n")
