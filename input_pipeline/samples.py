"""The sample outputs that a paraphraser writes at each evaluation of its training."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sacrebleu

from input_pipeline.records import Record
from paracore.search.beam import Search
from paracore.search.text_model import TextModel
from paracore.training.task import Inspection

_DECODED, _SHOWN, _SHOWN_LENGTH = 64, 4, 20


class Samples:
    """Holds a job and a reference for some dev records, short ones first."""

    def __init__(
        self, dev: Sequence[Record], job_for: Callable[[Record, np.random.Generator], Any]
    ):
        records = sorted(dev, key=lambda r: r.scores["longer_length"] > _SHOWN_LENGTH)[:_DECODED]
        rng = np.random.default_rng(0)
        self.jobs = [job_for(record, rng) for record in records]
        self.references = [record.target.sentence.text for record in records]

    def decode(self, model: TextModel[Any]) -> list[str]:
        return [own[0].text if own else "" for own in model.generate(self.jobs, Search(beams=1))]

    def inspection(self, outputs: Sequence[str]) -> Inspection:
        """Returns the outputs' BLEU, and the first few beside their jobs."""
        bleu = sacrebleu.corpus_bleu(outputs, [self.references], lowercase=True, force=True)
        shown = zip(self.jobs[:_SHOWN], outputs, strict=False)
        lines = [
            f"{job.sentence.text} | {job.describe()} -> {output or '(no ending within the limit)'}"
            for job, output in shown
        ]
        return {"bleu": bleu.score}, lines
