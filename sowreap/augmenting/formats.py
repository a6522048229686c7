"""Picks the reader that a data set needs, and checks that its output can be written."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from paracore.errors import InputError
from paracore.io import paths, resumable
from paracore.io.result_files import JSON_EXTENSIONS
from paracore.io.texts import Source
from paracore.runtime import files
from sowreap.augmenting import bio_folder
from sowreap.augmenting.conll import ConllDataset
from sowreap.augmenting.examples import StoredDataset
from sowreap.augmenting.json_lines import JsonLinesDataset
from sowreap.augmenting.tables import TableDataset

# The extensions of each format. The first is the one that messages suggest.
_EXTENSIONS = {
    "csv": (".csv",),
    "tsv": (".tsv",),
    "jsonl": JSON_EXTENSIONS,
    "rasa": (".yml", ".yaml"),
    "conll": (".conll", ".bio", ".iob", ".iob2"),
}
FORMATS = ("auto", *_EXTENSIONS)
_FOLDER = "folder"
_FORMAT_OF = {extension: form for form, own in _EXTENSIONS.items() for extension in own}


@dataclasses.dataclass(frozen=True)
class Input:
    """A data set's file or folder, and what the user has said about how to read it."""

    path: str
    form: str = "auto"
    column: str | None = None
    label: str | None = None
    encoding: str | None = None
    has_header: bool | None = None

    @property
    def format(self) -> str:
        if os.path.isdir(self.path):
            return _FOLDER
        if self.form != "auto":
            return self.form
        if form := _FORMAT_OF.get(files.extension(self.path), "csv" if self.column else None):
            return form
        raise InputError(
            f"the name of {self.path} does not tell its format; give --input_format="
            + "|".join(_EXTENSIONS)
        )

    def settings(self) -> dict[str, Any]:
        """Identifies the data and the way it is read. The label changes no request."""
        own = [Path(self.path)]
        if self.format == _FOLDER:
            own = [Path(self.path, name) for name in bio_folder.data_files(Path(self.path))]
        read = {"column": self.column, "encoding": self.encoding, "has_header": self.has_header}
        return {"input": list(map(files.digest, own)), "input_format": self.format, **read}


def _check_input(source: Input) -> None:
    if source.path != "-" and not os.path.exists(source.path):
        raise InputError(f"cannot read {source.path}: there is no such file or folder")
    if source.path == "-" or not (os.path.isfile(source.path) or os.path.isdir(source.path)):
        raise InputError("augment reads its input more than once, so give a file and not a pipe")
    if source.column and source.format in ("rasa", "conll", _FOLDER):
        raise InputError(f"--column needs a table or JSON Lines, which {source.path} is not")
    if source.format == "rasa" and source.label not in (None, "intent"):
        raise InputError(f"--label does not apply: the labels of {source.path} are its intents")
    if source.format == _FOLDER and source.label not in (None, "label"):
        raise InputError(f"--label does not apply: the labels of {source.path} are its file label")


def _check_output(source: Input, output: str) -> None:
    if output in ("", "-"):
        raise InputError("--output must name a file or a folder")
    resumable.check_output(output, source.path)
    form, extension = source.format, files.extension(output)
    is_own = _FORMAT_OF.get(extension) == form and extension != ".json"  # That is one document.
    promises_another = not is_own and paths.kind_of(output) is not paths.Kind.PLAIN
    if form == _FOLDER:
        if promises_another:
            raise InputError(f"the output is a folder, as the input is; do not name it {extension}")
        return
    if promises_another and extension != files.extension(source.path):
        raise InputError(
            f"the output keeps the input's format, {form}, so {output} would be misnamed; "
            f"name it {_EXTENSIONS[form][0]}"
        )
    if output.endswith(("/", os.sep)):
        raise InputError(f"{output} names a folder; as the input is a file, --output must be too")
    files.is_replaceable(output)  # This refuses a folder, and a path whose parent is missing.


def open_dataset(source: Input, output: str) -> StoredDataset:
    """Returns the data set, having made sure that it can be written to `output`."""
    _check_input(source)
    _check_output(source, output)
    path, form, encoding = source.path, source.format, source.encoding
    if form == _FOLDER:
        folder = bio_folder.FolderDataset(path, encoding)
        folder.check_output(output)
        return folder
    if form == "rasa":
        from sowreap.augmenting.rasa import RasaDataset  # No other format needs PyYAML.

        return RasaDataset(path, encoding)
    if form == "conll":
        return ConllDataset(path, encoding, source.label)
    if form == "jsonl":
        return JsonLinesDataset(path, encoding, source.column, source.label)
    table = Source(None, path, form, source.column, encoding=encoding, has_header=source.has_header)
    return TableDataset(table, source.label)
