"""An experiment's folder: the systems that it runs, and their outputs, each decoded only once."""

import dataclasses
import hashlib
import logging
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

import tqdm

from paracore.errors import InputError
from paracore.evaluation.suite import Suite
from paracore.io import items, result_files, resumable
from paracore.pipeline.requests import given_controls
from paracore.pipeline.run import Pipeline
from paracore.runtime import trace_cache
from paracore.runtime.batching import chunks
from paracore.types import Options, Request, Result

log = logging.getLogger("sowreap")


# With "n_best" or "diverse", as in the baselines, all of a sentence's outputs come from one search.
Decoding = Literal["usual", "n_best", "diverse"]


@dataclasses.dataclass(frozen=True)
class System:
    identity: str  # A string that changes with the system's weights.
    load: Callable[[Decoding], Pipeline]


def texts_of(results: Sequence[Result]) -> list[list[str]]:
    return [[paraphrase.text for paraphrase in result.paraphrases] for result in results]


def _progress(name: str, total: int, done: int = 0) -> tqdm.tqdm:
    interval = 0.5 if sys.stderr.isatty() else 30
    return tqdm.tqdm(desc=name, total=total, initial=done, unit="input", mininterval=interval)


def served(asked: Sequence[Request], serve: items.Serve) -> list[Result]:
    """Serves the requests with a progress bar, and warns of each one that is refused."""
    results: list[Result] = []
    with _progress("decoding", len(asked)) as bar:
        for chunk in chunks(asked):
            results += serve(chunk)
            bar.update(len(chunk))
    for result in results:
        if result.error:
            log.warning("warning: pair %d counts as unanswered: %s", result.id + 1, result.error)
    return results


@dataclasses.dataclass
class Bench:
    folder: Path
    suite: Suite
    systems: Mapping[str, System]  # The systems, by the names of their configs.
    seed: int = 0
    per_input: int | None = None  # How many free constraints to sample; by default, all.
    training_values: Callable[[], dict[str, list[float]]] | None = None  # Data for histograms.
    missing: set[str] = dataclasses.field(default_factory=set)

    def run(
        self, parts: Mapping[str, Callable[["Bench"], str]], names: Sequence[str] | None
    ) -> Iterator[str]:
        """Runs the named parts, by default all, and yields each one's Markdown."""
        if unknown := [name for name in names or () if name not in parts]:
            raise InputError(f"{unknown[0]} is no part; choose among {', '.join(parts)}")
        self.folder.mkdir(parents=True, exist_ok=True)
        return (parts[name](self) for name in names or parts)

    def has(self, name: str) -> bool:
        if name not in self.systems and name not in self.missing:
            log.warning("warning: --runs has no %s, so its rows are left out", name)
            self.missing.add(name)
        return name in self.systems

    def results(
        self, name: str, asked: Sequence[Request], options: Options, decoding: Decoding = "usual"
    ) -> list[Result]:
        """Returns the named system's results. A run that was killed resumes where it stopped."""
        system, options = self.systems[name], dataclasses.replace(options, seed=self.seed)
        job = hashlib.sha256(
            repr((trace_cache.code_digest(), system.identity, asked, options, decoding)).encode()
        ).hexdigest()
        controls = dict.fromkeys(control for r in asked for control in given_controls(r))
        label = re.sub(r"\W+", "-", " ".join([name, *controls]))
        path = self.folder / "outputs" / f"{label}-{job[:10]}.jsonl"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with (
                resumable.opened(str(path), {"outputs": job}) as sink,
                _progress(label, len(asked), sink.done) as bar,
            ):
                for chunk in chunks(asked[sink.done :]):
                    found = system.load(decoding).run(chunk, options)
                    sink.add("".join(map(result_files.as_json, found)).encode(), len(chunk), 0)
                    bar.update(len(chunk))
        return list(result_files.read_results(path))
