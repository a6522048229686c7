"""Every config's steps lower for accelerators, and each baseline heeds its own input."""

import importlib

import jax
import numpy as np
import pytest

from cpgn_jax.baselines import expander
from cpgn_jax.baselines.scpn import Scpn
from cpgn_jax.job import CpgnJob
from cpgn_jax.kinds import EXPANDER_KINDS
from input_pipeline.stream import Stream
from paracore.nn.layers import cross_entropy
from paracore.runtime import batching, devices, exports, trace_cache
from paracore.search.beam import Search
from paracore.search.hard_controls import HardControls
from paracore.syntax.templates import read_template
from paracore.text.patterns import Pattern
from paracore.text.style import Sentence
from paracore.text.vocabulary import EOS
from paracore.training.steps import Steps
from paracore.training.task import Data
from sowreap.registry import task_for

SMALL = {"width": 16, "inner_width": 16, "layers": 1, "heads": 2, "rank": 2}
SMALL |= {"word_width": 8, "symbol_width": 4, "constraint_width": 8}


@pytest.fixture(scope="module")
def make_task(prepared, make_t5):
    base = make_t5(num_layers=1)[0]

    def make(name):
        config = importlib.import_module(f"configs.{name}").get_config()
        config.update(data=str(prepared), buckets=(48,), batch_pieces=96, precision="bfloat16")
        config.model.update(
            {k: v for k, v in (SMALL | {"base": base}).items() if k in config.model}
        )
        return task_for(config)

    return make


def random_params(task):
    shapes, rng = jax.eval_shape(lambda: task.initial_params(0)), np.random.default_rng(0)
    return jax.tree.map(lambda x: rng.normal(0, 0.4, x.shape).astype("f"), shapes)


class Lowered(Exception):
    pass


@pytest.mark.parametrize(
    "name",
    [
        "reap",
        "reap_lstm",
        "reap_t5",
        "sow",
        "cpgn",
        "cpgn_helped",
        "cpgn_t5",
        "lenemb",
        "lrpe",
        "scpn_parses",
    ],
)
def test_training_and_decoding_lower_for_tpu_and_cuda(make_task, monkeypatch, name):
    def lowering(function, *_, **__):
        def call(*args):
            mapped = jax.jit(jax.pmap(function, axis_name="devices"))
            raise Lowered(jax.export.export(mapped, platforms=["tpu", "cuda"])(*args).mlir_module())

        return call

    monkeypatch.setattr(devices, "parallel", lowering)
    monkeypatch.setattr(trace_cache, "parallel", lowering)
    task = make_task(name)
    steps, params = Steps(task), random_params(task)
    state = devices.replicate({"params": params, "optimizer": steps.optimizer.init(params)})
    with pytest.raises(Lowered, match=r"(?s)dot_general.*bf16.*all_reduce|all_reduce.*bf16"):
        steps.train(state, steps.placed(next(Stream(task).dev())), 0)
    if name.endswith("_t5"):  # Past the encoder, which is a program of its own.
        task.model._encode = lambda _, examples: [np.zeros((200, 32), "f")] * len(examples)
    with pytest.raises(Lowered, match=r"stablehlo\.while"):
        task.inspect(params)
    if name == "reap":
        job = task.samples.jobs[0]
        bound = type(job)(
            job.sentence, job.order, hard_controls=HardControls((3, 5), (Pattern.read("a *"),))
        )
        for own, search in ((bound, Search()), (job, Search(diverse=True)), (job, Search(top_k=5))):
            with pytest.raises(Lowered, match=r"stablehlo\.while"):
                task.model.generate([own], search)


@pytest.mark.parametrize(
    ("name", "cue"), [("reap_lstm", "order"), ("lenemb", "wanted"), ("lrpe", "wanted")]
)
def test_a_baseline_steps_as_it_trains_and_reads_its_cue(make_task, name, cue):
    task = make_task(name)
    network, params = task.model.network, {"params": random_params(task)}
    batch = batching.stack(task.data.dev()[:1] * 3, 3, 48)
    batch[cue][1] //= 2  # The rows differ in nothing else.
    targets = batch["targets"] = batch["targets"][:, :6]

    @jax.jit
    def both(params):
        def step(carry, given):
            logits, *carry = network.apply(params, *carry, *given, method="step")
            return tuple(carry), logits[:, 0]

        read = np.pad(targets, ((0, 0), (1, 0)), constant_values=task.model.codec.start_id)
        start = network.apply(params, batch, 1, 6, method="start")
        logits = jax.lax.scan(step, start, (read.T[:-1, :, None], np.arange(6)))[1]
        return network.apply(params, batch, method="log_probs"), -cross_entropy(
            logits.swapaxes(0, 1), targets
        )

    forced, stepped = both(params)
    np.testing.assert_allclose(stepped, forced, atol=1e-3)
    assert np.abs(forced[0] - forced[1]).max() > 100 * np.abs(forced[0] - forced[2]).max() + 1e-3


@pytest.mark.parametrize("name", ["cpgn", "cpgn_t5", "lenemb", "lrpe"])
def test_a_model_has_room_for_a_length_that_is_not_enforced(make_task, name):
    sentence = Sentence.of("It rained.")
    job = CpgnJob(sentence, (("NN", "NP"),) * len(sentence.words), {"length": 40})
    assert make_task(name).model.example(job)["limit"] > 40


@pytest.mark.parametrize("name", ["transformer", "reap_lstm"])
def test_a_baseline_has_reaps_recipe(name):
    ours, reap = (importlib.import_module(f"configs.{n}").get_config() for n in (name, "reap"))
    assert {key for key in ours if ours[key] != reap[key]} <= {"task", "model"}


def test_lrpe_counts_positions_in_the_unit_of_the_wanted_length(make_task):
    task = make_task("lrpe")
    network, params = task.model.network, {"params": random_params(task)}
    batch = batching.stack(task.data.dev()[:1], 1, 48)
    subwords = task.model.codec.encode_text("It rained today.")
    state = network.apply(params, batch, 1, 48, method="start")
    for place, subword in enumerate([task.model.codec.start_id, *subwords[:-1]]):
        _, *state = network.apply(params, *state, np.array([[subword]]), place, method="step")
    assert state[1][1] == task.model.size(subwords) > len(subwords)


def test_trees_survive_as_symbols_and_broken_ones_are_mended():
    tree = read_template("(S(NP(DT)(NN))(VP(VBD)(ADVP(RB)))(.))")
    symbols = expander.to_symbols(tree)
    assert expander.from_symbols(symbols) == expander.from_symbols([*symbols, symbols[-1]]) == tree
    assert str(expander.from_symbols(symbols[:3])) == "(ROOT(S(NP(DT))))"


def test_scpn_gives_its_paraphraser_a_full_parse_for_each_common_template(
    make_task, tools, tmp_path
):
    for name in ("scpn", "scpn_parses"):
        task = make_task(name)
        exports.export_model(
            tmp_path / name,
            exports.StoredModel(task.spec, random_params(task), task.vocabulary),
            {},
        )
    model, jobs = Scpn(tmp_path / "scpn", tools, tmp_path / "scpn_parses"), []
    model.model.generate = lambda own, search: jobs.extend(own) or [[]] * len(own)
    model.expander.expand = lambda asked: [template for _, template in asked]
    model.paraphrase("Dogs bark.", num=3, nofilter=True)
    assert [str(job.values["tree"]) for job in jobs] == list(model.templates())[:3]


def test_the_expander_learns_to_fill_in_a_template(train, make_task, tmp_path):
    trees = ["(S(NP(PRP))(VP(VBD))(.))", "(S(ADVP(RB))(,)(NP(PRP))(VP(VBD))(.))", "(S(VP(VB))(.))"]
    source, *_ = trees = list(map(read_template, trees))
    task = make_task("scpn_parses")
    task.config.update(steps=150, learning_rate=2e-2, warmup_steps=5, precision="float32")
    task.config.update(buckets=(24,), batch_pieces=72)
    examples = [
        expander.Expander.inputs(source, tree) | {"targets": [*expander.to_symbols(tree), EOS]}
        for tree in trees
    ]
    task.data = Data("toy", lambda block, rng: examples * 150, lambda: examples)
    task.inspect = lambda params: ({}, [])
    model = exports.load_model(train(task, tmp_path), EXPANDER_KINDS)
    assert model.expand([(source, tree.top(2)) for tree in trees]) == trees
