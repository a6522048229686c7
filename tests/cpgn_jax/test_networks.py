"""Both CPGN networks, through the real trainer, export and decoder."""

import itertools

import jax
import numpy as np
import pytest

from configs import cpgn, cpgn_t5
from cpgn_jax import constraints
from cpgn_jax.job import Job
from cpgn_jax.paraphraser import load_writer
from cpgn_jax.tasks import CpgnT5Task, CpgnTask
from paracore import batching
from paracore.decoding.search import Search
from paracore.nn import lora
from paracore.nn.copy_lstm import CopyLstm, LstmConfig
from paracore.nn.layers import cross_entropy
from paracore.text.patterns import Pattern
from paracore.text.style import Sentence
from paracore.training import storage
from paracore.training.trainer import train

WORDS = ("the", "of", "in", "is", "to", "was")
SMALL = {"word_width": 24, "width": 48, "symbol_width": 8, "constraint_width": 24, "dropout": 0.0}


def make_task(kind, prepared, make_t5, **settings):
    config = (cpgn if kind == "lstm" else cpgn_t5).get_config()
    config.update(data=str(prepared), buckets=(5,), batch_pieces=160, warmup_steps=10, **settings)
    if kind == "lstm":
        config.model.update(SMALL)
        return CpgnTask(config)
    config.model.update(base=make_t5(num_layers=1, d_model=64)[0], rank=16)
    return CpgnT5Task(config)


def job(words, **values):
    """The tags differ, since a tiny random T5 has little sense of position."""
    labels = (("NN", "NP"),) + (("VB", "VP"),) * (len(words) - 1)
    return Job(Sentence.of(" ".join(words)), labels, values)


@pytest.mark.parametrize("kind", ["lstm", pytest.param("t5", marks=pytest.mark.slow)])
def test_one_model_learns_to_obey_any_subset(prepared, make_t5, tmp_path, kind):
    task = make_task(kind, prepared, make_t5, constraints="length,include", eval_every=5000)
    if kind == "lstm":
        task.config.update(steps=600, learning_rate=3e-3, buckets=(4,))
    else:
        task.config.update(steps=1500, learning_rate=7e-3, buckets=(8,))
    cases = []
    for words in itertools.permutations(WORDS, 2):
        for first, length in itertools.product((None, *WORDS), (None, 1, 2)):
            values = {"include": first and (Pattern(((first,),), opens=True),), "length": length}
            wanted = [first or words[0], words[1]][:length]
            cases.append((job(words, **{n: v for n, v in values.items() if v}), " ".join(wanted)))
    np.random.default_rng(0).shuffle(cases)
    examples = [
        {**task.writer.inputs(own), "targets": task.writer.codec.encode(Sentence.of(target))}
        for own, target in cases[40:]
    ]
    task.train_examples = lambda block, rng: examples * 4
    task.dev_examples = lambda: examples[:8]
    task._inspected = cases[:1]
    jobs, wanted = zip(*cases[:40], strict=True)
    written = load_writer(train(task, task.config, tmp_path)).write(jobs, Search(beams=1))
    assert sum(a[0].text == b for a, b in zip(written, wanted, strict=True) if a) >= 36


@pytest.mark.parametrize("kind", ["lstm", "t5"])
def test_stepping_equals_teacher_forcing_under_every_constraint(prepared, make_t5, kind):
    task = make_task(kind, prepared, make_t5, constraint_dropout=0.0, varied_draws=False)
    rng, network = np.random.default_rng(0), task.writer.network
    examples = task._convert(itertools.islice(task.data.read("train"), 3), rng)
    batch = batching.stack(examples, 4, 128)
    targets = batch["targets"] = batch["targets"][:, :12]
    params = jax.tree.map(
        lambda x: x + rng.normal(0, 0.05, x.shape).astype("f"), task.initial_params(0)
    )
    if kind == "t5":
        assert batch["named"].any() and batch["leaves"].any()
        params = lora.merge(task.writer.base, params)

    @jax.jit
    def both(params):
        bound = network.bind({"params": params})
        if kind == "t5":
            states, bias = bound.states(batch)
            forced = -cross_entropy(bias.added_to(bound.logits(states)), targets)
        else:
            forced = network.apply({"params": params}, batch)

        def step(carry, given):
            logits, *carry = network.apply({"params": params}, *carry, *given, method="step")
            return tuple(carry), logits[:, 0]

        read = np.pad(targets, ((0, 0), (1, 0)), constant_values=task.writer.codec.start_id)
        start = network.apply({"params": params}, batch, 1, 12, method="start")
        return forced, jax.lax.scan(step, start, (read.T[:-1, :, None], np.arange(12)))[1]

    forced, logits = both(params)
    stepped = -cross_entropy(logits.swapaxes(0, 1), targets)
    np.testing.assert_allclose(stepped[targets > 0], forced[targets > 0], atol=1e-3)
    if kind == "lstm":  # The copy gate mixes probabilities.
        np.testing.assert_allclose(np.exp(logits).sum(-1), 1, atol=1e-4)


def test_a_new_kind_of_constraint_is_one_class(prepared, make_t5, monkeypatch):
    class Commas(constraints.Kind):
        name, symbols, is_scalar = "commas", 4, True

        def draw(self, pair, rng, varied):
            return min(pair.target.count(","), 3)

        def encode(self, value):
            return [(value,)]

        def error(self, value, pair):
            return abs(pair.target.count(",") - value)

    monkeypatch.setitem(constraints.KINDS, "commas", Commas())
    for kind in ("lstm", "t5"):
        task = make_task(kind, prepared, make_t5, constraints="commas", constraint_dropout=0.0)
        inputs = [task.writer.inputs(job(WORDS, **v)) for v in ({}, {"commas": 0}, {"commas": 2})]
        assert inputs[0] != inputs[1] != inputs[2]
        batch = batching.stack(task.dev_examples()[:2], 2, 64)
        params = task.initial_params(0)
        assert jax.eval_shape(task.loss, params, task.frozen, batch, None).total.shape == ()


def test_the_t5_model_can_start_from_a_reap_adapter(prepared, make_t5, tmp_path):
    settings = {"steps": 1, "learning_rate": 0.0, "init_from": str(tmp_path / "reap")}
    task = make_task("t5", prepared, make_t5, **settings)
    task.config.buckets = (64,)
    task.inspect = lambda params: ({}, [])
    adapter = {name: part for name, part in task.initial_params(7).items() if name != "steering"}
    storage.export_model(tmp_path / "reap", storage.StoredModel({"kind": "reap_t5"}, adapter), {})
    trained = storage.load_model(train(task, task.config, tmp_path / "run"), ["cpgn_t5"]).params
    assert "steering" in trained
    np.testing.assert_allclose(trained["words"]["rows"], adapter["words"]["rows"], atol=1e-2)


def test_copying_heeds_the_piece_just_written():
    network = CopyLstm(LstmConfig(vocab_size=20, **SMALL))
    batch = {"ids": np.array([[7, 8, 9]] * 2), "targets": np.array([[7, 9], [8, 9]])}
    params = network.init(jax.random.key(0), batch)["params"]
    params["gate"] = {"kernel": 0 * params["gate"]["kernel"], "bias": np.array([50.0])}
    after_one, after_another = network.apply({"params": params}, batch)[:, 1]
    assert abs(after_one - after_another) > 1e-5
