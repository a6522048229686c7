import itertools
import math
import os
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch

from paracore.nn import t5
from paracore.nn.layers import cross_entropy
from paracore.nn.ordered_transformer import NetworkConfig, OrderedTransformer
from paracore.nn.transformer import LayerConfig
from paracore.runtime import batching, devices
from paracore.search.beam import Search, _top_subwords
from paracore.search.decoder import Decoder
from paracore.search.interfaces import FlaxStepModel, SearchConstraint
from paracore.search.logit_bias import LogitBias
from paracore.training import losses

END, A, B, START = range(4)
# Greedy search takes A, but "B, end" is the likeliest sequence.
CHAIN = np.array([[1, 0, 0, 0], [0.3, 0.36, 0.34, 0], [0.9, 0.06, 0.04, 0], [0.05, 0.55, 0.4, 0]])


class Markov:
    start_id, end_id = START, END

    def start(self, params, batch, beams, length):
        return (), ()

    def step(self, params, shared, own, tokens, position):
        return jnp.log(params[tokens]), shared, own


def chain(search, constraint=None, examples=({"limit": 6},)):
    return Decoder(Markov(), constraint)(devices.replicate(CHAIN), examples, search)


def test_a_wide_beam_finds_what_enumeration_finds():
    def probability(ids):
        return math.prod(CHAIN[a, b] for a, b in itertools.pairwise((START, *ids, END)))

    every = [ids for n in range(6) for ids in itertools.product((A, B), repeat=n)]
    [found] = chain(Search(beams=8, results=4, length_penalty=0))
    assert [h.ids for h in found] == sorted(every, key=probability, reverse=True)[:4]
    assert found[0].log_prob == pytest.approx(math.log(0.4 * 0.9))


def test_an_unfinished_hypothesis_is_never_returned():
    assert chain(Search(beams=1)) == [[]]  # Greedy search repeats A for ever.


def test_samples_follow_the_cut_distribution_and_their_seed():
    search = Search(beams=10, top_k=2)
    examples = [{"limit": 14, "seed": seed} for seed in range(60)]
    drawn = chain(search, examples=examples)
    firsts = [h.ids[0] for row in drawn for h in row]  # The end is not among the first top two.
    assert np.mean(np.array(firsts) == A) == pytest.approx(0.55 / 0.95, abs=0.07)
    assert chain(search, examples=examples[7:8]) == drawn[7:8] != drawn[8:9]


def test_a_constraint_follows_each_hypothesis():
    class EndAfterTwoAs(SearchConstraint):
        def start(self, batch, beams):
            return jnp.zeros((len(batch["limit"]), beams), int)

        def adjust(self, batch, state, log_probs):
            return log_probs.at[..., END].add(jnp.where(state == 2, 0, -jnp.inf))

        def advance(self, batch, state, tokens):
            return state + (tokens == A)

    [found] = chain(Search(beams=6, results=3, length_penalty=0), EndAfterTwoAs())
    assert [h.ids.count(A) for h in found] == [2, 2, 2]
    assert found[0].ids == (A, A, B)


def test_a_penalty_changes_the_choice_but_not_the_score():
    example = {"limit": 6, "biased": [A], "biases": [-5.0]}
    [[found]] = chain(Search(beams=1), LogitBias(), [example])
    assert (found.ids, found.log_prob) == ((B,), pytest.approx(math.log(0.4 * 0.9)))


def test_two_stage_top_k_is_exact():
    scores = np.random.default_rng(0).normal(size=(3, 2, 64 * 40)).astype("f")
    np.testing.assert_array_equal(_top_subwords(scores, 5), jax.lax.top_k(scores, 5))


class EndAtSix(SearchConstraint):
    """Random models seldom stop by themselves."""

    def __init__(self, end):
        self.end = end

    def start(self, batch, beams):
        return jnp.zeros((len(batch["limit"]), beams), int)

    def adjust(self, batch, state, log_probs):
        is_end = jnp.arange(log_probs.shape[-1]) == self.end
        return jnp.where(is_end == (state[..., None] == 6), log_probs, -jnp.inf)

    def advance(self, batch, state, tokens):
        return state + 1


@pytest.fixture(scope="module", params=["t5", "paper"])
def tiny(request, make_t5):
    if request.param == "t5":
        network, params = t5.load_t5(make_t5()[0])
        model = FlaxStepModel(network, t5.PAD, t5.EOS)

        def logits(batch):
            bound = network.bind({"params": params})
            return bound.logits(bound(batch))
    else:
        network = OrderedTransformer(NetworkConfig(50, LayerConfig(32, 32, 4), 2))
        params, model = losses.initial_params(network, ["order"], 0), FlaxStepModel(network, 1, 2)

        def logits(batch):
            return network.apply({"params": params}, batch).logits

    rng = np.random.default_rng(0)
    examples = [
        {"ids": rng.integers(3, 50, n), "order": rng.permutation(n), "limit": 9} for n in (3, 9, 14)
    ]
    return model, devices.replicate(params), jax.jit(devices.in_full_precision(logits)), examples


def test_cached_decoding_equals_uncached_whatever_the_padding_and_batch(tiny):
    model, weights, logits, examples = tiny
    search, constraint = Search(beams=3, results=3), EndAtSix(model.end_id)
    together = Decoder(model, constraint)(weights, examples, search)
    alone = Decoder(model, constraint, subwords_per_batch=1, buckets=(40,))(
        weights, examples, search
    )
    for example, found, again in zip(examples, together, alone, strict=True):
        assert len({h.ids for h in found}) == 3
        assert [h.ids for h in found] == [h.ids for h in again]
        batch = batching.stack(
            [{**example, "targets": [*h.ids, model.end_id]} for h in found], 3, 16
        )
        uncached = -cross_entropy(logits(batch), batch["targets"])[:, :7].sum(1)
        np.testing.assert_allclose([h.log_prob for h in found], uncached, atol=1e-3)


def test_late_rows_that_go_on_alone_find_the_same(tiny):
    model, weights, _, examples = tiny
    # One row in four has the room to finish.
    mixed = [e | {"limit": limit} for e in examples * 2 for limit in (2, 9, 4, 3)]
    search, constraint = Search(beams=3, results=3), EndAtSix(model.end_id)
    narrowed, plain = (
        Decoder(model, constraint, subwords_per_batch=rows * 3 * 16)(weights, mixed, search)
        for rows in (24, 2)
    )
    assert [len(own) for own in narrowed] == [0, 3, 0, 0] * 6
    assert [h.ids for own in narrowed for h in own] == [h.ids for own in plain for h in own]


def test_greedy_t5_equals_transformers(make_t5):
    folder, reference = make_t5()
    network, params = t5.load_t5(folder)
    ids = [9, 40, 41, 200, 1]
    decoder = Decoder(FlaxStepModel(network, t5.PAD, t5.EOS), EndAtSix(t5.EOS))
    [[found]] = decoder(devices.replicate(params), [{"ids": ids, "limit": 9}], Search(beams=1))
    wanted = reference.generate(torch.tensor([ids]), min_new_tokens=6, max_new_tokens=6)
    assert list(found.ids) == wanted[0, 1:].tolist()


def test_four_devices_decode_an_uneven_batch():
    chosen = f"{__file__}::test_cached_decoding_equals_uncached_whatever_the_padding_and_batch"
    command = [sys.executable, "-m", "pytest", "-q", chosen, "-k", "not t5"]
    four = os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "4"}
    done = subprocess.run(command, env=four, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
