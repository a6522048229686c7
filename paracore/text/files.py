"""Reading and writing text files: the one place that knows compression and encodings."""

import codecs
import contextlib
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from paracore.errors import InputError

_UNDECODED = re.compile("[\udc80-\udcff]")


def extension(path: str | Path) -> str:
    """The lower-cased extension, looking through .gz and .xz."""
    return Path(re.sub(r"\.(gz|xz)$", "", str(path).lower())).suffix


def _open_bytes(path: str | Path, stack: contextlib.ExitStack) -> Any:
    try:
        stream: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if stream.peek(6).startswith(b"\x1f\x8b"):
        return stack.enter_context(gzip.open(stream))
    if stream.peek(6).startswith(b"\xfd7zXZ"):
        return stack.enter_context(lzma.open(stream))
    return stream


def read_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """Numbered lines, without their endings, of a plain, gzip or xz file; `-` is standard input.

    The encoding is UTF-16 after its byte-order mark, and otherwise UTF-8.
    """
    with contextlib.ExitStack() as stack:
        number = 0
        try:
            stream = _open_bytes(path, stack)
            wide = stream.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            text = io.TextIOWrapper(stream, "utf-16" if wide else "utf-8-sig", "surrogateescape")
            stack.callback(text.detach)
            for number, line in enumerate(text, 1):
                if "\0" in line or _UNDECODED.search(line):
                    raise InputError(f"{path}, line {number}: not UTF-8 text; save it as UTF-8")
                yield number, line.removesuffix("\n")
        except (EOFError, lzma.LZMAError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
            raise InputError(f"{path} is damaged after line {number}: {error}") from error


@contextlib.contextmanager
def replacing(path: str | Path, mode: str = "w") -> Iterator[IO[Any]]:
    """Opens a file that takes the place of `path` only once it is complete."""
    encoding = None if "b" in mode else "utf-8"
    if Path(path).is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if Path(path).exists() and not Path(path).is_file():  # A device or pipe is not replaceable.
        with open(path, mode, encoding=encoding) as stream:
            yield stream
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {target.parent} does not exist")
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with open(partial, mode, encoding=encoding) as stream:
            yield stream
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
