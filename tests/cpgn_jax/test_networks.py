"""Both CPGN networks, through the real trainer, export and decoder."""

import itertools

import jax
import numpy as np
import pytest

from configs import cpgn, cpgn_t5
from cpgn_jax import constraints
from cpgn_jax.job import CpgnJob
from cpgn_jax.kinds import CPGN_KINDS
from cpgn_jax.tasks import CpgnT5Task, CpgnTask
from paracore.nn import lora
from paracore.nn.copy_lstm import CopyLstm, LstmConfig
from paracore.nn.layers import cross_entropy
from paracore.runtime import batching, exports
from paracore.search.beam import Search
from paracore.text.patterns import Pattern
from paracore.text.style import Sentence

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
    return CpgnJob(Sentence.of(" ".join(words)), labels, values)


@pytest.mark.parametrize("kind", ["lstm", "t5"])
def test_one_model_learns_to_obey_any_subset(train, prepared, make_t5, tmp_path, kind):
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
        {**task.model.inputs(own), "targets": task.model.codec.encode(Sentence.of(target))}
        for own, target in cases[40:]
    ]
    task.data.train = lambda block, rng: examples * 4
    task.data.dev = lambda: examples[:8]
    task.inspect = lambda params: ({}, [])
    jobs, wanted = zip(*cases[:40], strict=True)
    written = exports.load_model(train(task, tmp_path), CPGN_KINDS).generate(jobs, Search(beams=1))
    assert sum(a[0].text == b for a, b in zip(written, wanted, strict=True) if a) >= 36


@pytest.mark.parametrize("kind", ["lstm", "t5"])
def test_stepping_equals_teacher_forcing_under_every_constraint(prepared, make_t5, kind):
    task = make_task(kind, prepared, make_t5, constraint_dropout=0.0, varied_draws=False)
    rng, network = np.random.default_rng(0), task.model.network
    examples = task.records.converted(itertools.islice(task.records.prepared.read("train"), 3), rng)
    batch = batching.stack(examples, 4, 128)
    targets = batch["targets"] = batch["targets"][:, :12]
    params = jax.tree.map(
        lambda x: x + rng.normal(0, 0.05, x.shape).astype("f"), task.initial_params(0)
    )
    if kind == "t5":
        assert batch["named"].any() and batch["leaves"].any()
        params = lora.merge(task.model.base, params)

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

        read = np.pad(targets, ((0, 0), (1, 0)), constant_values=task.model.codec.start_id)
        start = network.apply({"params": params}, batch, 1, 12, method="start")
        return forced, jax.lax.scan(step, start, (read.T[:-1, :, None], np.arange(12)))[1]

    forced, logits = both(params)
    stepped = -cross_entropy(logits.swapaxes(0, 1), targets)
    np.testing.assert_allclose(stepped[targets > 0], forced[targets > 0], atol=1e-3)
    if kind == "lstm":  # The copy gate mixes probabilities.
        np.testing.assert_allclose(np.exp(logits).sum(-1), 1, atol=1e-4)


def test_a_new_kind_of_constraint_is_one_class(prepared, make_t5, monkeypatch):
    class Commas(constraints.ConstraintType):
        name, symbols, is_scalar = "commas", 4, True

        def draw(self, pair, rng, varied):
            return min(pair.target.count(","), 3)

        def encode(self, value):
            return [(value,)]

        def error(self, value, pair):
            return abs(pair.target.count(",") - value)

    monkeypatch.setitem(constraints.TYPES, "commas", Commas())
    for kind in ("lstm", "t5"):
        task = make_task(kind, prepared, make_t5, constraints="commas", constraint_dropout=0.0)
        inputs = [task.model.inputs(job(WORDS, **v)) for v in ({}, {"commas": 0}, {"commas": 2})]
        assert inputs[0] != inputs[1] != inputs[2]
        batch = batching.stack(task.data.dev()[:2], 2, 64)
        params = task.initial_params(0)
        assert jax.eval_shape(task.loss, params, task.frozen, batch, None).total.shape == ()


def test_the_t5_model_can_start_from_a_reap_adapter(train, prepared, make_t5, tmp_path):
    settings = {"steps": 1, "learning_rate": 0.0, "init_from": str(tmp_path / "reap")}
    task = make_task("t5", prepared, make_t5, **settings)
    task.config.buckets = (64,)
    task.inspect = lambda params: ({}, [])
    adapter = {name: part for name, part in task.initial_params(7).items() if name != "steering"}
    exports.export_model(tmp_path / "reap", exports.StoredModel({"kind": "reap_t5"}, adapter), {})
    trained = exports.read_model(train(task, tmp_path / "run"), ["cpgn_t5"]).params
    assert "steering" in trained
    np.testing.assert_allclose(trained["words"]["rows"], adapter["words"]["rows"], atol=1e-2)


def test_copying_attends_after_it_reads_the_last_subword():
    """Attention from before would make the second subword's copy weights the same in both rows."""
    network = CopyLstm(LstmConfig(vocab_size=20, **SMALL))
    batch = {"ids": np.array([[7, 8, 9]] * 3), "targets": np.array([[7, 9], [8, 9], [7, 9]])}
    params = network.init(jax.random.key(0), batch)["params"]
    params["gate"] = {"kernel": 0 * params["gate"]["kernel"], "bias": np.array([50.0])}
    after_one, after_another, again = network.apply({"params": params}, batch)[:, 1]
    assert abs(after_one - after_another) > 100 * abs(after_one - again) + 1e-5
