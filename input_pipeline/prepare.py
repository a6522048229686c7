"""Turns pair files into prepared records, a chunk at a time, so that a killed job can resume."""

import dataclasses
import gzip
import hashlib
import itertools
import json
import logging
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import filelock
import tqdm

from input_pipeline import dataset, pairs, records, survey
from input_pipeline.annotate import Annotator
from paracore.errors import InputError
from paracore.io.lines import read_lines
from paracore.judging.similarity import WordEncoder
from paracore.runtime import batching, exports, files
from paracore.syntax.parser import Parser
from paracore.text.tokens import MAX_TOKENS

log = logging.getLogger("sowreap")

CHUNK_PAIRS = 2000
_WORK, _SURVEY = "unfinished", "survey.json"
_Chunk = tuple[dict[str, Any], list[pairs.Pair]]  # A corpus's fields, and some of its pairs.


@dataclasses.dataclass(frozen=True)
class Beam:
    options: str  # The runner's flags.
    parser: str  # The name by which the workers load the parser.
    staging: str | None = None  # A folder that the workers can reach; by default, in the output.


def _check(inputs: Sequence[Path], settings: survey.Settings) -> None:
    names = [pairs.corpus_name(path) for path in inputs]
    for path, name in zip(inputs, names, strict=True):
        if not path.is_file():
            raise InputError(f"cannot read {path}: there is no such file")
        if names.count(name) > 1:
            raise InputError(f"two inputs are both named {name}; rename one")
    if unknown := sorted({*settings.reversible, *settings.keep} - set(names)):
        raise InputError(f"no input is named {unknown[0]}; the names are {', '.join(names)}")
    if not 1 <= settings.max_tokens <= MAX_TOKENS:
        raise InputError(f"max_tokens must be between 1 and {MAX_TOKENS}")
    if not 0 < settings.dev_share < 1:
        raise InputError("dev_share must be between 0 and 1")


def _describe_job(
    inputs: Sequence[Path], settings: survey.Settings, parser: Parser, encoder: WordEncoder
) -> dict[str, Any]:
    job = {
        "format_version": records.RECORDS_VERSION,
        "inputs": {pairs.corpus_name(path): files.digest(path) for path in inputs},
        "settings": {k: v for k, v in dataclasses.asdict(settings).items() if v is not None},
        "parser": parser.name,
        "encoder": encoder.name,
    }
    return {**job, "fingerprint": hashlib.sha256(json.dumps(job).encode()).hexdigest()}


def _holds_other_files(output: Path) -> bool:
    """A job that is killed in its survey leaves only an empty folder and perhaps a vocabulary."""
    ours = {_WORK, "vocab.model"} if (output / _WORK).is_dir() else set()
    return any(str(path.relative_to(output)) not in ours for path in output.rglob("[!.]*"))


def prepare(
    inputs: Sequence[Path],
    output: Path,
    settings: survey.Settings,
    parser: Parser,
    encoder: WordEncoder,
    beam: Beam | None = None,
) -> dict[str, Any]:
    """Writes the records to `output`, or finishes writing them, and returns their manifest."""
    _check(inputs, settings)
    job = _describe_job(inputs, settings, parser, encoder)
    manifest, work = output / records.MANIFEST, output / _WORK
    if not manifest.exists() and not (work / _SURVEY).exists() and _holds_other_files(output):
        raise InputError(f"{output} holds other files; choose an empty or new folder")
    output.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(output / ".lock", timeout=0):
            for earlier in (manifest, work / _SURVEY):
                if (
                    earlier.exists()
                    and files.read_json(earlier).get("fingerprint") != job["fingerprint"]
                ):
                    raise InputError(
                        f"{output} was prepared from other input or settings; choose a new folder"
                    )
            if not manifest.exists():
                findings = _surveyed(inputs, output, settings, job["fingerprint"])
                chunks = _chunks(inputs, settings, findings)
                shutil.rmtree(output / "pairs", ignore_errors=True)  # A killed job may leave it.
                if beam:
                    _write_on_beam(chunks, output, findings, beam, encoder.model)
                else:
                    _write_here(chunks, output, findings, Annotator(parser, encoder, findings))
                counts = {"kept": records.sizes(output), "dropped": findings["dropped"]}
                files.write_json(manifest, job | counts)
            if (work / _SURVEY).exists():
                shutil.rmtree(work, ignore_errors=True)
    except filelock.Timeout as error:
        raise InputError(f"another job is preparing {output}") from error
    return files.read_json(manifest)


def _surveyed(
    inputs: Sequence[Path], output: Path, settings: survey.Settings, fingerprint: str
) -> dict[str, Any]:
    path = output / _WORK / _SURVEY
    path.parent.mkdir(exist_ok=True)
    if not path.exists() or "dev_lines" not in files.read_json(path):  # Version 0.1 had none.
        log.info("reading the pairs and training the vocabulary")
        findings, vocabulary = survey.survey(inputs, settings)
        exports.write_vocabulary(output, vocabulary)
        files.write_json(path, {**findings, "fingerprint": fingerprint})
    return files.read_json(path)


def _chunks(
    inputs: Sequence[Path], settings: survey.Settings, findings: dict[str, Any]
) -> Iterator[_Chunk]:
    interval = 0.5 if sys.stderr.isatty() else 30
    with tqdm.tqdm(total=findings["pairs"], unit="pair", mininterval=interval) as bar:
        for path in inputs:
            name = pairs.corpus_name(path)
            rows = survey.screened(path, settings, findings["chosen"].get(name))
            usable = (row for row in rows if isinstance(row, pairs.Pair))
            for chunk in batching.chunks(usable, CHUNK_PAIRS):
                yield {"corpus": name, "reversible": name in settings.reversible}, chunk
                bar.update(len(chunk))


def _splitter(findings: dict[str, Any]) -> Callable[[str, int], str]:
    """Returns the function from a pair's corpus and line to its split."""
    dev = {(name, line) for name, lines in findings["dev_lines"].items() for line in lines}
    return lambda corpus, line: "dev" if (corpus, line) in dev else "train"


def _write_here(
    chunks: Iterator[_Chunk], output: Path, findings: dict[str, Any], annotate: Annotator
) -> None:
    paths, split_of = list[Path](), _splitter(findings)
    for origin, chunk in chunks:
        paths.append(output / _WORK / f"{len(paths):06}.jsonl.gz")
        if not paths[-1].exists():
            lines = "".join(json.dumps(record | origin) + "\n" for record in annotate(chunk))
            with files.replacing(paths[-1], "wb") as stream:
                stream.write(gzip.compress(lines.encode(), compresslevel=1))

    def read_split(split: str) -> Iterator[tuple[str, dict[str, Any]]]:
        for _, line in itertools.chain.from_iterable(map(read_lines, paths)):
            record = json.loads(line)
            if split_of(record["corpus"], record["line"]) == split:
                yield records.keyed(record)

    dataset.write_records(output, read_split)


def _write_on_beam(
    chunks: Iterator[_Chunk], output: Path, findings: dict[str, Any], beam: Beam, encoder: str
) -> None:
    from input_pipeline.beam import Staging

    folder = f"{beam.staging or output.resolve() / _WORK}/beam-{findings['fingerprint'][:12]}"
    staging = Staging(folder, (beam.parser, encoder), findings)
    split_of = _splitter(findings)
    for origin, chunk in chunks:
        for split in records.SPLITS:
            if own := [pair for pair in chunk if split_of(origin["corpus"], pair.line) == split]:
                staging.add(split, origin, own)
    staging.write_records(str(output), beam.options)
    staging.folder.rmtree()
