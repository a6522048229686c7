"""Each model learns a toy task, through the real trainer, export and decoder."""

import dataclasses
import itertools
import json

import jax
import numpy as np
import pytest

from configs import reap, reap_t5, sow
from input_pipeline.stream import Stream
from paracore.nn.ordered_transformer import ORDER_ROWS
from paracore.runtime import batching, hub
from paracore.runtime.exports import load_model
from paracore.search.beam import Search
from paracore.syntax import orders
from paracore.text.style import Sentence
from paracore.text.tokens import MAX_TOKENS
from paracore.text.vocabulary import X, Y
from paracore.training.task import Position, StepContext
from sowreap_jax import coverage
from sowreap_jax.kinds import REAP_KINDS, SOW_KINDS
from sowreap_jax.reap import ReapJob
from sowreap_jax.reap_task import ReapT5Task, ReapTask
from sowreap_jax.sow import Phrase
from sowreap_jax.sow_task import SowTask

WORDS = ("the", "of", "in", "is", "to", "was")


def sentence(words):
    return Sentence(tuple(words), (True,) * len(words))


def configured(module, data, **settings):
    config = module.get_config()
    config.update(data=str(data), buckets=(8,), batch_pieces=256, warmup_steps=20, eval_every=1000)
    if "width" in config.model:
        config.model.update(width=64, inner_width=64, heads=4, layers=1, dropout=0.0)
    config.update(settings)
    return config


def train_on(train, task, examples, folder):
    task.data.train = lambda block, rng: examples * (1000 // len(examples))
    task.data.dev = lambda: examples[:8]
    return train(task, folder)


def first_layers(base, folder):
    """A shallow T5, which compiles and trains in a third of the time."""
    for name in ("model.safetensors", "spiece.model"):
        (folder / name).symlink_to(hub.model_file(base, name))
    depth = {"num_layers": 1, "num_decoder_layers": 2}
    (folder / "config.json").write_text(json.dumps(hub.read_config(base) | depth))
    return str(folder)


@pytest.mark.parametrize("kind", ["paper", "t5"])
def test_reap_learns_to_follow_an_order(train, prepared, tmp_path, tmp_path_factory, kind):
    if kind == "paper":
        task = ReapTask(configured(reap, prepared, steps=500, learning_rate=4e-3))
    else:
        settings = {"steps": 120, "batch_pieces": 96, "warmup_steps": 5, "softmax_pieces": 512}
        config = configured(reap_t5, prepared, buckets=(20,), **settings)
        config.model.base = first_layers(config.model.base, tmp_path_factory.mktemp("base"))
        task = ReapT5Task(config)
    task.inspect = lambda params: ({}, [])
    jobs = [
        ReapJob(sentence(words), order)
        for words in itertools.permutations(WORDS, 3)
        for order in itertools.permutations((1, 2, 3))
    ]
    np.random.default_rng(0).shuffle(jobs)
    wanted = [sentence(orders.rearranged(job.sentence.words, job.order)) for job in jobs]
    examples = [
        {**task.model.inputs(job), "targets": task.model.codec.encode(target)}
        for job, target in zip(jobs[40:], wanted[40:], strict=True)
    ]
    written = load_model(train_on(train, task, examples, tmp_path), REAP_KINDS).generate(
        jobs[:40], Search(beams=2)
    )
    assert sum(a[0].text == b.text for a, b in zip(written, wanted, strict=False) if a) >= 36


def test_sow_learns_to_flip_and_reports_it(train, prepared, tmp_path):
    task = SowTask(configured(sow, prepared, steps=250, learning_rate=4e-3, warmup_steps=20))
    phrases = [Phrase((X, word, Y), ("NP", "IN", "NP")) for word in WORDS]
    flipped = {p: dataclasses.replace(p, items=p.items[::-1]) for p in phrases}
    examples = [
        task.example(phrase, flipped[phrase] if flip else phrase, flip, phrase, flip)
        for phrase in phrases
        for flip in [False, True] + [phrase is phrases[0]] * 6
    ]
    task._inspected = phrases[:1]
    model = load_model(train_on(train, task, examples, tmp_path), SOW_KINDS)
    assert [found[0].items for found in model.flip(phrases)] == [(Y, word, X) for word in WORDS]
    assert all(found[0].ids[0] == X for found in model.decode(phrases, flip=False))
    likely, *others = model.flip_log_probs(phrases)
    assert likely > max(others) + 1
    assert (
        '"placeholders_survive": 1.0, "placeholders_swap": 1.0'
        in (tmp_path / "metrics.jsonl").read_text()
    )


@pytest.fixture(scope="module")
def paper(prepared):
    return ReapTask(configured(reap, prepared, model={"dropout": 0.1}))


def test_ranks_reach_the_model_unshifted_and_alike_in_training_and_decoding(paper):
    job = ReapJob(sentence(["the", "Žq", "of"]), (3, 1, 2))
    subwords = len(paper.model.codec.subwords_of("Žq"))
    assert subwords > 1
    assert paper.model.example(job)["order"] == [0, 3, *[1] * subwords, 2, 4]
    record = next(paper.records.prepared.read("train"))
    [trained] = paper.examples(record, False, np.random.default_rng(0))
    decoded = paper.model.example(
        ReapJob(record.source.sentence.lower(), tuple(record.source.order))
    )
    assert (trained["ids"], trained["order"]) == (decoded["ids"], decoded["order"])


def test_the_longest_sentence_fits_the_order_table_and_the_output_limit(paper):
    example = paper.model.example(
        ReapJob(sentence(["the"] * MAX_TOKENS), orders.identity(MAX_TOKENS))
    )
    assert max(example["order"]) < ORDER_ROWS and example["limit"] > MAX_TOKENS


def test_coverage_sums_all_earlier_steps_and_skips_padding():
    attention = np.array([[[1.0, 0], [0, 1], [0.5, 0.5], [1, 0]]])
    assert coverage.coverage_loss(attention, np.array([[1, 1, 1, 0]])) == pytest.approx(1.0)
    assert [coverage.coverage_weight(np.float32(p)) for p in (0.0, 0.19, 0.21, 0.39, 0.41)] == [
        1,
        1,
        0.5,
        0.5,
        0,
    ]


def test_training_has_late_coverage_and_dropout_and_the_dev_loss_has_neither(paper):
    batch = batching.stack(paper.data.dev(), 12, 32)
    params, loss = paper.initial_params(0), jax.jit(paper.loss)
    dev = loss(params, None, batch, None)
    assert dev.total == dev.parts["nll"]
    for progress, weight in ((0.1, 0), (0.3, 1), (0.5, 0.5), (0.7, 0)):
        context = StepContext(jax.random.key(0), np.arange(12), np.float32(progress))
        noisy = loss(params, None, batch, context)
        assert noisy.total == pytest.approx(noisy.parts["nll"] + weight * noisy.parts["coverage"])
    assert noisy.parts["coverage"] > 0 and noisy.parts["nll"] != dev.total


def test_only_reversible_records_are_reversed(paper):
    record, rng = next(paper.records.prepared.read("train")), np.random.default_rng(0)
    for reversible, directions in ((True, 2), (False, 1)):
        record.reversible = reversible
        examples = paper.records.converted([record] * 20, rng)
        assert len({tuple(example["ids"]) for example in examples}) == directions


def test_sow_batches_mix_flips_and_monotones_and_take_unseen_tags(prepared):
    task = SowTask(configured(sow, prepared, buckets=(16,), batch_pieces=1024, monotone_rules=1.0))
    _, batch = next(Stream(task).train(Position()))
    assert set(batch["order"][batch["ids"] == X]) == {1, 2}
    assert task.sow.inputs(Phrase((X, "of", Y), ("NEW", "IN", "NP")), True)["tags"][1] == 1


@pytest.mark.parametrize(
    ("first", "is_name", "moved"), [("Ann", True, "Ann"), ("I", False, "I"), ("We", False, "we")]
)
def test_case_comes_back_from_the_source(paper, first, is_name, moved):
    source = Sentence.of(f"{first} left Oslo")
    ids = paper.model.codec.encode(Sentence.of(f"from oslo {first} left".lower()))[:-1]
    assert paper.model.codec.decode(ids, source, is_name) == f"from Oslo {moved} left"


def test_a_logit_bias_leaves_alone_a_subword_that_other_words_need(paper):
    shared = paper.model.codec.first_subword("ofq")
    assert shared == paper.model.codec.first_subword("of")
    job = ReapJob(sentence(["the", "of", "ofq", "the"]), None, logit_bias={"the": -3, "of": -2})
    example = paper.model.example(job)
    biased = dict(zip(example["biased"], example["biases"], strict=True))
    assert biased == {paper.model.codec.first_subword("the"): -3}
