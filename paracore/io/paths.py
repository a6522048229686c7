"""What every verb checks about its paths: what a name promises, and what a write would replace."""

import enum
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from paracore.errors import InputError
from paracore.runtime import files


class Kind(enum.Enum):
    """What a file's name promises. Each value lists the extensions that promise it."""

    BINARY = """.xls .xlsx .xlsm .ods .numbers .doc .docx .odt .rtf .pages .pdf .epub .pptx
        .parquet .zip"""
    STRUCTURED = """.html .htm .xhtml .xml .tex .latex .ltx .rst .adoc .asciidoc .org .typ .ipynb
        .srt .vtt .po .csv .tsv .json .jsonl .ndjson .yaml .yml .conll .conllu .bio .iob .iob2"""
    MARKDOWN = ".md .markdown .mdown .mkd .mkdn .mdx .qmd .rmd"
    PLAIN = ""  # Any other name.


def kind_of(path: str) -> Kind:
    return next((kind for kind in Kind if files.extension(path) in kind.value.split()), Kind.PLAIN)


def _is_same(source: str, target: str | Path) -> bool:
    """Tells whether writing `target` would replace `source`, even through a link."""
    if not os.path.exists(target):
        return source != "-" and Path(source).resolve() == Path(target).resolve()
    if source != "-" and not os.path.exists(source):
        return False
    status = os.stat(target)
    is_stored = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
    return is_stored and os.path.samestat(os.stat(0 if source == "-" else source), status)


def check_spared(
    source: str | None, written: Iterable[str | Path], flag: str = "output", role: str = "input"
) -> None:
    """Refuses `--flag` if a path that it writes is `source`, which is `-` for standard input."""
    if source and any(_is_same(source, target) for target in written):
        name = "standard input" if source == "-" else source
        raise InputError(f"--{flag} would overwrite the {role}, {name}")
