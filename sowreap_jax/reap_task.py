"""Training of both REAP models."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any, ClassVar

import jax.numpy as jnp
import numpy as np
import sacrebleu
from ml_collections import ConfigDict

from input_pipeline import augment, stream
from input_pipeline.record_task import RecordTask
from input_pipeline.records import Record
from paracore.decoding.search import Search
from paracore.errors import InputError
from paracore.nn import lora, t5
from paracore.nn.layers import cross_entropy
from paracore.nn.sampled_softmax import sampled_cross_entropy
from paracore.syntax import orders
from paracore.text import placeholders, t5_pieces
from paracore.text.style import Sentence
from paracore.text.vocabulary import Vocabulary
from paracore.training.task import Loss, Noise, Params
from sowreap_jax import losses
from sowreap_jax.reap import Job, PaperReap, Reap, T5Reap, wording_level

_DECODED, _SHOWN, _SHOWN_LENGTH = 64, 4, 20


def _rearranged(job: Job) -> str:
    return " ".join(orders.rearranged(job.sentence.words, job.order or ()))


class _ReapTask(RecordTask):
    reap: Reap

    def pair(self, record: Record, reverse: bool, phrasal: bool) -> tuple[Job, Sentence]:
        source, target = (
            (record.target, record.source) if reverse else (record.source, record.target)
        )
        order = tuple(source.phrasal_order if phrasal else source.order)
        return Job(source.sentence, order, wording_level(record.scores["overlap"])), target.sentence

    @functools.cached_property
    def _inspected(self) -> list[tuple[Job, Sentence]]:
        records = sorted(
            self.dev_records(), key=lambda r: r.scores["longer_length"] > _SHOWN_LENGTH
        )
        return [self.pair(r, False, self.config.phrasal_orders > 0.5) for r in records[:_DECODED]]

    def inspect(self, params: Params) -> tuple[dict[str, float], list[str]]:
        self.reap.use(params)
        jobs, references = zip(*self._inspected, strict=True)
        outputs = [
            found[0].text if found else "" for found in self.reap.write(jobs, Search(beams=1))
        ]
        bleu = sacrebleu.corpus_bleu(
            outputs, [[r.text for r in references]], lowercase=True, force=True
        )
        samples = [
            f"{job.sentence.text} | {_rearranged(job)} -> {output}"
            for job, output in zip(jobs[:_SHOWN], outputs, strict=False)
        ]
        return {"bleu": bleu.score}, samples


class ReapTask(_ReapTask):
    reap: PaperReap

    def __init__(self, config: ConfigDict):
        super().__init__(config)
        self.vocabulary = self.data.vocabulary
        size = len(Vocabulary(self.vocabulary))
        self.spec = {"kind": "reap", "vocab_size": size, **config.model.to_dict()}
        self.reap = PaperReap(self.spec, self.vocabulary)

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[stream.Example]:
        job, target = self.pair(record, reverse, rng.random() < self.config.phrasal_orders)
        yield {**self.reap.inputs(job), "targets": self.reap.targets(target)}

    def initial_params(self, seed: int) -> Params:
        return losses.initial_params(self.reap.network, seed)

    def loss(self, params: Params, frozen: Any, batch: Any, noise: Noise | None) -> Loss:
        nll, real, output = losses.likelihood(self.reap.network, params, batch, noise)
        coverage = losses.coverage_loss(output.attention, real)
        weight = losses.coverage_weight(noise.progress) if noise and self.config.coverage else 0.0
        return Loss(nll + weight * coverage, real.sum(), {"nll": nll, "coverage": coverage})


class ReapT5Task(_ReapTask):
    reap: T5Reap
    widths: ClassVar = {"ids": 2.0}  # The sentence, and its words again.

    def __init__(self, config: ConfigDict):
        super().__init__(config)
        self.spec = {"kind": "reap_t5", **config.model.to_dict()}
        self.reap = T5Reap(self.spec)
        targets = (self.reap.targets(r.target.sentence) for r in self.data.read("train", stop=5000))
        pieces = list(itertools.chain.from_iterable(targets))
        counts = np.bincount(pieces, minlength=self.reap.network.config.vocab_size)
        by_frequency = np.argsort(-counts, kind="stable").astype(np.int32)
        self.frozen = {"base": self.reap.base, "by_frequency": by_frequency}

    def examples(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> Iterator[stream.Example]:
        config = self.config
        job, target = self.pair(record, reverse, rng.random() < config.phrasal_orders)
        try:
            masked = self.reap.mask(job.sentence)
        except InputError:
            return
        marks = {word: mark for mark, word in masked.originals.items()}
        source, target = (
            masked.sentence,
            Sentence(tuple(marks.get(w, w) for w in target.words), target.spaces),
        )
        unwritable = placeholders.PATTERN.sub("", target.text).split()
        if not masked.is_intact(target.text) or not all(
            map(self.reap.pieces.can_write, unwritable)
        ):
            return
        if rng.random() < config.placeholders:
            tags = (record.target if reverse else record.source).tree.tags()
            source, target = augment.with_placeholders(source, target, tags, rng)
        if rng.random() < config.lowercase:
            source, target = source.lower(), target.lower()
        job = Job(source, None if rng.random() < config.no_order else job.order, job.wording)
        yield {**self.reap.inputs(job), "targets": self.reap.targets(target)}

    def initial_params(self, seed: int) -> Params:
        base = self.reap.base
        adapter = lora.create(base, self.spec["rank"], seed)
        for table in base.keys() & {"words", "output_words"}:
            adapter[table] = lora.new_rows(base[table]["embedding"], t5_pieces.NEW_ROWS, seed)
        return adapter

    def loss(self, params: Params, frozen: Any, batch: Any, noise: Noise | None) -> Loss:
        network = self.reap.network.bind({"params": lora.attach(frozen["base"], params)})
        targets, pieces = batch["targets"], frozen["by_frequency"]
        states = network(batch["ids"], targets)
        size = self.config.softmax_pieces
        if noise and 0 < size < len(pieces):
            nll = sampled_cross_entropy(
                states, targets, batch["ids"], network.output_vectors, pieces, size, noise.key
            )
        else:
            nll = cross_entropy(states @ network.output_vectors(jnp.arange(len(pieces))).T, targets)
        real = targets != t5.PAD
        return Loss((nll * real).sum(), real.sum(), {})
