"""The base of tasks that train an adapter for T5."""

import functools
import itertools
from typing import Any

import jax.numpy as jnp
import numpy as np

from input_pipeline import augment
from input_pipeline.records import Record
from input_pipeline.writer_task import WriterTask
from paracore.decoding.t5_writer import T5Writer
from paracore.errors import InputError
from paracore.nn import lora, t5
from paracore.nn.layers import cross_entropy
from paracore.nn.sampled_softmax import sampled_cross_entropy
from paracore.text import t5_pieces
from paracore.text.style import Sentence
from paracore.training.task import Loss, Noise, Params

_COUNTED_RECORDS = 5000


class T5Task(WriterTask):
    writer: T5Writer[Any]

    @functools.cached_property
    def frozen(self) -> dict[str, Any]:
        records = self.data.read("train", stop=_COUNTED_RECORDS)
        targets = (self.writer.codec.encode(record.target.sentence) for record in records)
        pieces = list(itertools.chain.from_iterable(targets))
        counts = np.bincount(pieces, minlength=self.writer.network.config.vocab_size)
        by_frequency = np.argsort(-counts, kind="stable").astype(np.int32)
        return {"base": self.writer.base, "by_frequency": by_frequency}

    def as_users_write(
        self, record: Record, reverse: bool, rng: np.random.Generator
    ) -> tuple[Sentence, Sentence] | None:
        """The pair, at times with placeholders or in lower case; None if T5 cannot write it."""
        codec, (given, wanted) = self.writer.codec, record.sides(reverse)
        try:
            masked = codec.mask(given.sentence)
        except InputError:
            return None
        marks = {word: mark for mark, word in masked.originals.items()}
        words = tuple(marks.get(word, word) for word in wanted.sentence.words)
        source, target = masked.sentence, Sentence(words, wanted.sentence.spaces)
        if not masked.is_intact(target.text) or not all(map(codec.can_write, target.text.split())):
            return None
        if rng.random() < self.config.placeholders:
            source, target = augment.with_placeholders(source, target, given.tree.tags(), rng)
        if rng.random() < self.config.lowercase:
            return source.lower(), target.lower()
        return source, target

    def initial_params(self, seed: int) -> Params:
        base = self.writer.base
        adapter = lora.create(base, self.spec["rank"], seed)
        for table in base.keys() & {"words", "output_words"}:
            adapter[table] = lora.new_rows(base[table]["embedding"], t5_pieces.NEW_ROWS, seed)
        return adapter

    def loss(self, params: Params, frozen: Any, batch: Any, noise: Noise | None) -> Loss:
        network = self.writer.network.bind({"params": lora.attach(frozen["base"], params)})
        states, bias = network.states(batch)
        targets, pieces = batch["targets"], frozen["by_frequency"]
        size = self.config.softmax_pieces
        if noise and 0 < size < len(pieces):
            nll = sampled_cross_entropy(
                states, targets, batch["ids"], network.output_vectors, pieces, size, noise.key, bias
            )
        else:
            logits = states @ network.output_vectors(jnp.arange(len(pieces))).T
            nll = cross_entropy(bias.added_to(logits) if bias else logits, targets)
        real = targets != t5.PAD
        return Loss((nll * real).sum(), real.sum(), {})
