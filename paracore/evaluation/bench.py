"""An experiment's folder: the systems that it runs, and their outputs, each decoded only once."""

import dataclasses
import hashlib
import logging
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import tqdm

from paracore import items, programs, requests, result_files, resumable
from paracore.errors import InputError
from paracore.pipeline import Paraphraser
from paracore.requests import Request, Result
from paracore.work import Options

if TYPE_CHECKING:  # Its libraries are slow to load, and paraphrasing does not need them.
    from paracore.evaluation.suite import Suite

log = logging.getLogger("sowreap")


@dataclasses.dataclass(frozen=True)
class System:
    identity: str  # Changes with its weights.
    load: Callable[[], Paraphraser]


def texts_of(results: Sequence[Result]) -> list[list[str]]:
    return [[paraphrase.text for paraphrase in result.paraphrases] for result in results]


def _progress(name: str, total: int, done: int = 0) -> tqdm.tqdm:
    interval = 0.5 if sys.stderr.isatty() else 30
    return tqdm.tqdm(desc=name, total=total, initial=done, unit="input", mininterval=interval)


def served(asked: Sequence[Request], serve: items.Serve) -> list[Result]:
    """With a progress bar, and a warning for each request that is refused."""
    results: list[Result] = []
    with _progress("decoding", len(asked)) as bar:
        while chunk := asked[len(results) : len(results) + requests.CHUNK]:
            results += serve(chunk)
            bar.update(len(chunk))
    for result in results:
        if result.error:
            log.warning("warning: pair %d counts as unanswered: %s", result.id + 1, result.error)
    return results


@dataclasses.dataclass
class Bench:
    """`systems` are named after their configs."""

    folder: Path
    suite: "Suite"
    systems: Mapping[str, System]
    seed: int = 0
    per_input: int | None = None  # How many free constraints to sample; by default, all.
    training_values: Callable[[], dict[str, list[float]]] | None = None  # For histograms.
    missing: set[str] = dataclasses.field(default_factory=set)

    def run(
        self, parts: Mapping[str, Callable[["Bench"], str]], names: Sequence[str] | None
    ) -> Iterator[str]:
        """Runs the named parts, by default all, and gives each one's Markdown."""
        if unknown := [name for name in names or () if name not in parts]:
            raise InputError(f"{unknown[0]} is no part; choose among {', '.join(parts)}")
        self.folder.mkdir(parents=True, exist_ok=True)
        return (parts[name](self) for name in names or parts)

    def has(self, name: str) -> bool:
        if name not in self.systems and name not in self.missing:
            log.warning("warning: --runs has no %s, so its rows are left out", name)
            self.missing.add(name)
        return name in self.systems

    def results(self, name: str, asked: Sequence[Request], options: Options) -> list[Result]:
        """The named system's answers. A job that was killed goes on where it stopped."""
        system, options = self.systems[name], dataclasses.replace(options, seed=self.seed)
        job = hashlib.sha256(
            repr((programs.code_digest(), system.identity, asked, options)).encode()
        ).hexdigest()
        controls = dict.fromkeys(control for r in asked for control in requests.controls_of(r))
        label = re.sub(r"\W+", "-", " ".join([name, *controls]))
        path = self.folder / "outputs" / f"{label}-{job[:10]}.jsonl"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with (
                resumable.opened(str(path), job) as sink,
                _progress(label, len(asked), sink.done) as bar,
            ):
                while chunk := asked[sink.done : sink.done + requests.CHUNK]:
                    found = system.load().run(chunk, options)
                    sink.add("".join(map(result_files.as_json, found)), len(chunk), 0)
                    bar.update(len(chunk))
        return result_files.read_results(path)
