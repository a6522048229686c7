"""Rewrites a file: checks the paths, shows progress, resumes, and writes the document and diff."""

import dataclasses
import hashlib
import logging
import sys
from collections.abc import Callable
from pathlib import Path

from paracore.errors import InputError
from paracore.io import journal, resumable
from paracore.io.items import Serve
from paracore.io.lines import TextFile
from paracore.io.paths import Kind, check_spared, kind_of
from paracore.runtime import files
from sowreap.rewriting import diff
from sowreap.rewriting.document import Document
from sowreap.rewriting.glossary import Glossary, read_terms

log = logging.getLogger("sowreap")

FORMATS = ("auto", "markdown", "text")
_DOCUMENTS = (Kind.MARKDOWN, Kind.PLAIN)


@dataclasses.dataclass(frozen=True)
class Flags:
    """The command's flags, other than those of the models. The input `-` is standard input."""

    input: str
    output: str | None = None
    diff: str | None = None
    glossary: str | None = None
    input_format: str = "auto"
    encoding: str | None = None
    strength: str | None = None
    min_quality: float | None = None


def _is_markdown(flags: Flags) -> bool:
    if flags.input_format != "auto":
        return flags.input_format == "markdown"
    if flags.input == "-":
        return kind_of(flags.output or "") is Kind.MARKDOWN
    if (kind := kind_of(flags.input)) not in _DOCUMENTS:
        extension = files.extension(flags.input)
        raise InputError(
            f"cannot keep the structure of {flags.input}, a {extension} file; convert it to "
            "Markdown, or give --input_format=markdown or text if that is what it holds"
        )
    return kind is Kind.MARKDOWN


def _check_paths(flags: Flags) -> None:
    """Refuses, before any work is done, a file that cannot or must not be written."""
    if flags.input == flags.glossary == "-":
        raise InputError("--input and --glossary cannot both be standard input")
    taken = [("input", flags.input), ("glossary", flags.glossary)]
    for flag, path in (("output", flags.output), ("diff", flags.diff)):
        if path is None:
            continue
        if path in ("", "-"):
            raise InputError(f"--{flag} needs the name of a file")
        files.is_replaceable(path)
        written = [path, *map(str, resumable.companions(path) if flag == "output" else ())]
        for role, other in taken:
            check_spared(other, written, flag, role)
        taken += [(flag, own) for own in written]
    extension = files.extension(flags.output or "")
    if kind_of(flags.output or "") not in _DOCUMENTS and extension != files.extension(flags.input):
        raise InputError(
            f"cannot write {flags.output}: the document keeps its own format, so it would not be "
            f"a {extension} file"
        )


def _write(path: str, content: bytes) -> None:
    with files.saving(path) as stream:
        stream.write(content)


def run(flags: Flags, serve: Serve, settings: Callable[[], resumable.Settings]) -> None:
    """Runs the command. `settings` returns all that affects the results of `serve`."""
    is_markdown = _is_markdown(flags)
    _check_paths(flags)
    glossary = Glossary(read_terms(flags.glossary) if flags.glossary else ())
    file = TextFile(flags.input, flags.encoding)
    document = Document(file.read(), is_markdown, file.encoding)
    requests = document.requests(glossary, flags.strength, flags.min_quality)
    job = None
    if flags.output and requests:  # The requests hold all that the input and the flags decide.
        job = {"rewrite": hashlib.sha256(ascii(requests).encode()).hexdigest(), **settings()}
    with journal.results(requests, len(requests), "sentence", serve, flags.output, job) as results:
        rewritten = document.rewritten(results)
        saved = (file.mark + rewritten.text).encode(file.encoding)
        if flags.output:
            _write(flags.output, saved)
        else:
            with resumable.opened(None, None) as sink:
                sink.add(rewritten.text.encode() if sys.stdout.isatty() else saved, 1, 0)
        if flags.diff:
            name = "standard input" if flags.input == "-" else Path(flags.input).name
            _write(flags.diff, diff.as_html(rewritten, name).encode(errors="replace"))
    log.info("%s", rewritten.summary())
