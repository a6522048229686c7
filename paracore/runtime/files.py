"""Files that are replaced only once they are complete, and the JSON of the stored formats."""

import contextlib
import gzip
import hashlib
import json
import lzma
import os
import re
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from paracore.errors import InputError

COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}  # The opener of each format.


def extension(path: str | Path) -> str:
    """Returns the lower-cased extension, ignoring a final .gz or .xz."""
    name = Path(str(path).lower())
    return Path(name.stem).suffix if name.suffix in COMPRESSED else name.suffix


def local_folder(name: str, flag: str) -> Path:
    """Returns a folder to write in. `Path` would turn a URL such as gs://a into a local `gs:/a`."""
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", name):
        raise InputError(f"{flag} must be a folder on this machine or a mounted one, not {name}")
    return Path(name)


def digest(path: str | Path) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextlib.contextmanager
def writing(path: str | Path) -> Iterator[None]:
    """Names the file in an error such as a full disk, which the system reports with no name."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def is_replaceable(path: str | Path) -> bool:
    """Tells whether `path` is or could be a regular file, and not a device or a pipe."""
    if Path(path).is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if Path(path).exists():
        return Path(path).is_file()
    if not (folder := Path(path).resolve().parent).is_dir():
        raise InputError(f"cannot write {path}: the folder {folder} does not exist")
    return True


def _put_in_place(partial: Path, target: Path) -> None:
    if target.exists():
        shutil.copymode(target, partial)
    partial.replace(target)


@contextlib.contextmanager
def replacing(path: str | Path, mode: str = "w") -> Iterator[IO[Any]]:
    """Opens a file that takes the place of `path` only once it is complete."""
    encoding = None if "b" in mode else "utf-8"
    if not is_replaceable(path):
        with writing(path), open(path, mode, encoding=encoding) as stream:
            yield stream
        return
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        with writing(path):
            with open(partial, mode, encoding=encoding) as stream:
                yield stream
            _put_in_place(partial, target)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def saving(path: str | Path) -> Iterator[IO[bytes]]:
    """Acts as `replacing` for bytes, which it compresses if the name ends in .gz or .xz."""
    pack = COMPRESSED.get(Path(path).suffix.lower())
    with contextlib.ExitStack() as stack:
        stream = stack.enter_context(replacing(path, "wb"))
        yield stack.enter_context(pack(stream, "wb")) if pack else stream


def publish(partial: Path, target: Path) -> None:
    """Moves a finished file to `target`, compressing it if that name ends in .gz or .xz."""
    if target.suffix.lower() in COMPRESSED:
        with partial.open("rb") as plain, saving(target) as packed:
            shutil.copyfileobj(plain, packed)
        partial.unlink()
    else:
        _put_in_place(partial, target)


def check_version(meta: dict[str, Any], supported: int, place: Path) -> None:
    version = meta.get("format_version")
    if not isinstance(version, int):
        raise InputError(f"{place} has no format version, so sowreap did not write it")
    if version > supported:
        raise InputError(
            f"{place} has format version {version}, but this release reads up to {supported}; "
            "upgrade sowreap"
        )


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text("utf-8")))
    except (ValueError, TypeError, FileNotFoundError) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from error


def write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as stream:
        stream.write(json.dumps(content, indent=1) + "\n")
