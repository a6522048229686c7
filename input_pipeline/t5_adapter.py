"""The pairs, initial weights and loss shared by the tasks that train an adapter for T5."""

import itertools
from typing import Any

import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from input_pipeline import augment
from input_pipeline.records import PreparedData, Record
from paracore.errors import InputError
from paracore.nn import lora, t5
from paracore.nn.layers import cross_entropy
from paracore.nn.sampled_softmax import sampled_cross_entropy
from paracore.search.text_model import TextModel
from paracore.text import t5_vocabulary
from paracore.text.codecs import Codec
from paracore.text.style import Sentence
from paracore.training.task import Loss, Params, StepContext

_COUNTED_RECORDS = 5000


def as_users_write(
    record: Record, reverse: bool, codec: Codec, config: ConfigDict, rng: np.random.Generator
) -> tuple[Sentence, Sentence]:
    """Returns the source and the target, at times with placeholders or in lower case."""
    given, wanted = record.sides(reverse)
    masked = codec.mask(given.sentence)
    marks = {word: mark for mark, word in masked.originals.items()}
    words = tuple(marks.get(word, word) for word in wanted.sentence.words)
    source, target = masked.sentence, Sentence(words, wanted.sentence.spaces)
    if not masked.is_intact(target.text) or not all(map(codec.can_write, target.text.split())):
        raise InputError("the target has letters that T5 cannot write, or lacks a protected span")
    if rng.random() < config.placeholders:
        source, target = augment.with_placeholders(source, target, given.tree.tags(), rng)
    if rng.random() < config.lowercase:
        return source.lower(), target.lower()
    return source, target


def frozen_params(model: TextModel[Any], prepared: PreparedData) -> dict[str, Any]:
    """Returns the base's weights, and its subwords by their frequency in the targets."""
    records = prepared.read("train", stop=_COUNTED_RECORDS)
    targets = (model.codec.encode(record.target.sentence) for record in records)
    subwords = list(itertools.chain.from_iterable(targets))
    counts = np.bincount(subwords, minlength=len(model.base["words"]["embedding"]))
    return {"base": model.base, "by_frequency": np.argsort(-counts, kind="stable").astype(np.int32)}


def initial_params(base: Params, rank: int, seed: int) -> Params:
    adapter = lora.create(base, rank, seed)
    for table in base.keys() & {"words", "output_words"}:
        adapter[table] = lora.new_rows(base[table]["embedding"], t5_vocabulary.NEW_ROWS, seed)
    return adapter


def loss(
    network: t5.T5, params: Params, frozen: Any, batch: Any, context: StepContext | None, size: int
) -> Loss:
    """In training, the softmax is over a sample of `size` subwords, unless that is 0."""
    bound = network.bind({"params": lora.attach(frozen["base"], params)})
    states, bias = bound.states(batch)
    targets, subwords = batch["targets"], frozen["by_frequency"]
    if context and 0 < size < len(subwords):
        nll = sampled_cross_entropy(
            states, targets, batch["ids"], bound.output_vectors, subwords, size, context.key, bias
        )
    else:
        logits = states @ bound.output_vectors(jnp.arange(len(subwords))).T
        nll = cross_entropy(bias.added_to(logits) if bias else logits, targets)
    real = targets != t5_vocabulary.PAD
    return Loss((nll * real).sum(), real.sum(), {})
