"""A data set as a folder of parallel files: tokens in `seq.in`, tags in `seq.out`, and `label`."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from paracore.errors import InputError
from paracore.io.lines import read_lines
from paracore.io.paths import check_spared
from paracore.runtime import files
from sowreap.augmenting import bio, columns, outputs
from sowreap.augmenting.examples import Addition, Additions, Example
from sowreap.augmenting.origins import Origins, Row
from sowreap.augmenting.tokenising import Tokenising

_TOKENS, _TAGS, _LABELS = "seq.in", "seq.out", "label"
_ADDED = re.compile(r"(?:origin|quality)(?:_\d+)?")


def _added_files(folder: Path) -> list[str]:
    return sorted(
        path.name for path in folder.iterdir() if _ADDED.fullmatch(path.name) and path.is_file()
    )


def data_files(folder: Path) -> list[str]:
    """Returns the names of the folder's files that have a line for each row."""
    for name in (_TOKENS, _TAGS):
        if not (folder / name).is_file():
            raise InputError(
                f"{folder} has no {name}; give a file, or a folder of seq.in, seq.out and label"
            )
    labels = [_LABELS] if (folder / _LABELS).is_file() else []
    return [_TOKENS, _TAGS, *labels, *_added_files(folder)]


def _lines(folder: Path, names: Sequence[str], encoding: str | None) -> Iterator[tuple[int, Row]]:
    """Yields each line's number, and what each file has there. Lines blank in all are skipped."""
    readers = [read_lines(folder / name, encoding) for name in names]
    for number, lines in enumerate(itertools.zip_longest(*readers), 1):
        row = {name: line[1] if line else "" for name, line in zip(names, lines, strict=True)}
        if not any(text.strip() for text in row.values()):
            continue
        for name, line in zip(names, lines, strict=True):
            if line is None and not _ADDED.fullmatch(name):
                raise InputError(f"{folder / name} has no line {number}, which the others have")
        yield number, row


def _is_earlier_output(folder: Path) -> bool:
    names = _added_files(folder)
    try:
        origins = Origins.of(names, lambda: (row for _, row in _lines(folder, names, None)))
    except InputError:
        return False
    return origins.highest > 0


class FolderDataset:
    def __init__(self, path: str, encoding: str | None):
        self._folder, self._encoding = Path(path), encoding
        self._names = data_files(self._folder)
        if not any(self._rows()):
            raise InputError(f"{self._folder / _TOKENS} has no rows")
        self._origins = Origins.of(self._names, self._rows)
        self._dialects = {
            name: outputs.dialect_of(self._folder / name, encoding) for name in self._names
        }
        for name in (self._origins.origin, self._origins.quality):
            self._dialects.setdefault(name, self._dialects[_TOKENS])
        self._tokenising = Tokenising(
            (row[_TOKENS].split(), row[_TAGS].split()) for row in self._rows()
        )

    def _rows(self) -> Iterator[Row]:
        return (row for _, row in _lines(self._folder, self._names, self._encoding))

    def _example(self, line: int, row: Row) -> Example:
        label, is_original = columns.label_of(row.get(_LABELS)), self._origins.is_original(row)
        example = Example(f"line {line}", "", label, is_original=is_original)
        return bio.with_tokens(example, row[_TOKENS].split(), row[_TAGS].split(), self._tokenising)

    def examples(self) -> Iterator[Example]:
        return itertools.starmap(self._example, _lines(self._folder, self._names, self._encoding))

    def can_hold(self, example: Example, addition: Addition) -> bool:
        is_tagged = bio.tagged(example, addition, self._tokenising) is not None
        return is_tagged and self._dialects[_TOKENS].can_encode(addition.text)

    def check_output(self, output: str) -> None:
        """Refuses a folder in which a file would be replaced, unless an earlier run wrote it."""
        folder = Path(output)
        if not folder.exists():
            files.is_replaceable(folder)  # This refuses a path whose parent is missing.
            return
        if not folder.is_dir():
            raise InputError(f"{output} is a file; as the input is a folder, --output must be too")
        present = [name for name in self._dialects if (folder / name).exists()]
        for name in set(present) & set(self._names):
            check_spared(str(self._folder / name), [folder / name])
        if present and not _is_earlier_output(folder):
            raise InputError(
                f"{folder / present[0]} exists, and augment did not write it; choose another "
                "--output"
            )
        if _LABELS not in self._names and (folder / _LABELS).exists():
            raise InputError(
                f"{folder / _LABELS} would not match the new rows; choose another --output"
            )

    def _augmented(self, additions: Additions) -> Iterator[Row]:
        for number, row in enumerate(self._rows(), 1):
            yield {**row, **self._origins.missing(row, number)}
        for number, (row, own) in enumerate(zip(self._rows(), additions, strict=True), 1):
            example = self._example(number, row)
            for addition in own:
                tokens, tags = bio.tagged(example, addition, self._tokenising) or ([], [])
                origin = self._origins.of_new_row(row, number, addition.quality)
                yield {**row, _TOKENS: " ".join(tokens), _TAGS: " ".join(tags), **origin}

    def write(self, output: str, additions: Additions) -> None:
        """The files are put in place one after another, once all of them are complete."""
        self.check_output(output)  # The folder may have changed during a long job.
        with files.writing(output):
            Path(output).mkdir(exist_ok=True)
        with contextlib.ExitStack() as stack:
            writers = {
                name: stack.enter_context(outputs.writer(Path(output, name), dialect))
                for name, dialect in self._dialects.items()
            }
            for row in self._augmented(additions):
                for name, write in writers.items():
                    text = "" if row[name] is None else str(row[name])
                    write(text + self._dialects[name].newline)
