"""The base of tasks that train a `Writer`: sample outputs and their BLEU at each evaluation."""

import abc
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import sacrebleu

from input_pipeline.record_task import RecordTask
from input_pipeline.records import Record
from paracore.decoding.search import Search
from paracore.decoding.writer import Writer
from paracore.training.task import Params

_DECODED, _SHOWN, _SHOWN_LENGTH = 64, 4, 20


class WriterTask(RecordTask):
    writer: Writer[Any]

    @abc.abstractmethod
    def dev_job(self, record: Record, rng: np.random.Generator) -> Any:
        """The job of writing the record's target."""

    @abc.abstractmethod
    def describe(self, job: Any) -> str:
        """What steers a job, for people to read."""

    def measures(self, jobs: Sequence[Any], outputs: Sequence[str]) -> dict[str, float]:
        return {}

    @functools.cached_property
    def _inspected(self) -> list[tuple[Any, str]]:
        records = sorted(
            self.dev_records(), key=lambda r: r.scores["longer_length"] > _SHOWN_LENGTH
        )
        rng = np.random.default_rng(0)
        return [(self.dev_job(r, rng), r.target.sentence.text) for r in records[:_DECODED]]

    def inspect(self, params: Params) -> tuple[dict[str, float], list[str]]:
        self.writer.use(params)
        jobs, references = zip(*self._inspected, strict=True)
        written = self.writer.write(jobs, Search(beams=1))
        outputs = [found[0].text if found else "" for found in written]
        bleu = sacrebleu.corpus_bleu(outputs, [references], lowercase=True, force=True)
        samples = [
            f"{job.sentence.text} | {self.describe(job)} -> {output}"
            for job, output in zip(jobs[:_SHOWN], outputs, strict=False)
        ]
        return {"bleu": bleu.score, **self.measures(jobs, outputs)}, samples
