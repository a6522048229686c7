"""The annotation step of `prepare` as an Apache Beam transform, for any runner."""

import functools
import json
import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, SetupOptions, StandardOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from etils import epath

from input_pipeline import dataset, records
from input_pipeline.annotate import Annotator
from input_pipeline.pairs import Pair
from paracore.judging.similarity import WordEncoder
from paracore.syntax.loading import load_parser


@functools.lru_cache(maxsize=1)
def _annotator(job: str) -> Annotator:
    """Returns the job's annotator, which each worker process loads once."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Workers may share a GPU.
    parser, encoder, findings = json.loads(epath.Path(job).read_text())
    return Annotator(load_parser(parser), WordEncoder(encoder), findings)


def _annotated(chunk: str, job: str) -> Iterator[tuple[str, dict[str, Any]]]:
    origin, rows = json.loads(epath.Path(chunk).read_text())
    return (records.keyed(r | origin) for r in _annotator(job)([Pair(*row) for row in rows]))


def add_requirements(options: PipelineOptions, folder: Path) -> None:
    """Has workers that are sent the wheel install the `train` extra, which Beam would leave out."""
    setup = options.view_as(SetupOptions)
    if not setup.extra_packages or setup.requirements_file:
        return
    declared = metadata.requires("sowreap") or []
    found = (re.fullmatch(r'(.+)(;| and) extra == "train"', line) for line in declared)
    path = folder / "requirements.txt"
    path.write_text("".join(f"{match[1]}\n" for match in found if match), "utf-8")
    setup.requirements_file = str(path)
    setup.requirements_cache = setup.requirements_cache or "skip"  # The workers download them.


class Staging:
    """A folder that the workers can read, on any file system that TFDS knows, such as gs://."""

    def __init__(self, folder: str, models: tuple[str, str], findings: dict[str, Any]):
        """`models` names the parser and the encoder, which each worker loads for itself."""
        self.folder = epath.Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._job, self._chunks = self.folder / "job.json", {s: list[str]() for s in records.SPLITS}
        self._job.write_text(json.dumps([*models, {k: findings[k] for k in ("idf", "pairs")}]))

    def add(self, split: str, origin: dict[str, Any], chunk: Sequence[Pair]) -> None:
        path = self.folder / f"{split}-{len(self._chunks[split]):06}.json"
        path.write_text(json.dumps([origin, [list(vars(pair).values()) for pair in chunk]]))
        self._chunks[split].append(str(path))

    def _transform(self, split: str) -> beam.PTransform:
        return beam.Create(self._chunks[split]) | beam.FlatMap(_annotated, str(self._job))

    def write_records(self, output: str, options: str) -> None:
        """Runs the pipeline under the runner's `options`, and copies its records to `output`."""
        parsed = PipelineOptions(shlex.split(options))
        # Left to choose, Beam would download a runner.
        runner = None if parsed.view_as(StandardOptions).runner else FnApiRunner()
        built = self.folder / "pairs"
        built.rmtree(missing_ok=True)
        with tempfile.TemporaryDirectory() as local:
            add_requirements(parsed, Path(local))
            dataset.write_records(
                self.folder, self._transform, beam_options=parsed, beam_runner=runner
            )
        for version in built.iterdir():
            (target := epath.Path(output) / "pairs" / version.name).mkdir(parents=True)
            for path in version.iterdir():
                path.copy(target / path.name)
