"""The one adapter that serves as both REAP and CPGN, on a tiny random T5."""

import dataclasses
import itertools

import jax
import numpy as np
import pytest

import sowreap
from configs import joint_t5
from paracore.nn import lora, t5
from paracore.runtime import batching, exports
from paracore.runtime.packing import packed
from paracore.search.guidance import PLAIN, Guided
from paracore.search.hard_controls import HardControls
from sowreap.joint_task import JointTask


@pytest.fixture(scope="module")
def task(prepared, make_t5):
    config = joint_t5.get_config()
    config.update(
        data=str(prepared), constraint_shares=dict.fromkeys(config.constraint_shares, 1.0)
    )
    config.model.update(base=make_t5(num_layers=1)[0], rank=2)
    return JointTask(config)


@pytest.fixture(scope="module")
def params(task):
    rng = np.random.default_rng(0)
    return jax.tree.map(
        lambda x: x + rng.normal(0, 0.05, x.shape).astype("f"), task.initial_params(0)
    )


def examples(task, reap_share):
    task.config.reap_share = reap_share
    records = itertools.islice(task.records.prepared.read("train"), 4)
    return task.records.converted(records, np.random.default_rng(0))[:2]


def scores(network, weights, rows, width):
    batch = batching.stack(rows, len(rows), width)
    found = jax.jit(lambda: network.apply({"params": weights}, batch, method="log_probs"))()
    return found[batch["targets"] > 0]


def test_packed_examples_score_as_separate_ones_and_reaps_as_on_plain_t5(task, params):
    weights, network = lora.merge(task.cpgn.base, params), task.cpgn.network
    (first, second), (ordered, _) = examples(task, 0.0), examples(task, 1.0)
    assert all(own["roles"][0] and own["leaves"][0] and own["length"][0] for own in (first, second))
    [row] = packed([first, second, ordered], {"ids": 384})
    apart = (
        scores(network, weights, [first, second], 128),
        scores(t5.T5(network.config), weights, [ordered], 128),
    )
    together = scores(network, weights, [row], 384)
    np.testing.assert_allclose(together, np.concatenate(apart), atol=1e-3)


def test_the_hard_search_leaves_the_models_own_inputs_alone(task):
    job = task.drawing.dev_job(next(task.records.prepared.read("train")), np.random.default_rng(0))
    hard = dataclasses.replace(job, hard_controls=HardControls(include=job.values["include"]))
    example, inputs = task.cpgn.example(hard), task.cpgn.inputs(job)
    assert {name: example[name] for name in inputs} == inputs


def test_guidance_adds_the_gap_between_the_logits_with_and_without_constraints(task, params):
    model, weights = task.cpgn, lora.merge(task.cpgn.base, params)
    model.set_weights(params)
    records, rng = task.records.prepared.read("train"), np.random.default_rng(0)
    jobs = [task.drawing.dev_job(record, rng) for record in itertools.islice(records, 2)]
    examples = model.completed([model.example(dataclasses.replace(j, guidance=1.5)) for j in jobs])
    assert all(len(e[PLAIN + "encoded"]) < len(e["encoded"]) for e in examples)

    def logits(stepper, rows):
        @jax.jit
        def two_steps(batch):
            state = stepper.start(weights, batch, 2, 4)
            _, *state = stepper.step(weights, *state, np.zeros((2, 2), int), 0)
            return stepper.step(weights, *state, np.array([[5, 6], [7, 8]]), 1)[0]

        return two_steps(batching.stack(rows, 2, 128))

    steered, plain = (
        logits(model.step_model(), [model.inputs(job) for job in own])
        for own in (jobs, [dataclasses.replace(job, values={}) for job in jobs])
    )
    guided = logits(Guided(model.step_model()), examples)
    assert abs(steered - plain).max() > 0.1
    np.testing.assert_allclose(guided, steered + 1.5 * (steered - plain), atol=1e-2)


def test_both_families_load_it_and_hold_its_weights_once(task, params, tools, tmp_path):
    exports.export_model(tmp_path, exports.StoredModel(task.spec, params), {})
    model = sowreap.Paraphraser(tmp_path, None, tools)
    reap, cpgn = (model.pipeline(family).model for family in ("sowreap", "cpgn"))
    assert model.family == "auto" and type(reap) is not type(cpgn)
    assert reap._weights is cpgn._weights
