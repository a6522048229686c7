import jax
import numpy as np
import pytest

from paracore.nn.layers import Dropout, cross_entropy
from paracore.nn.sampled_softmax import sampled_cross_entropy


def test_dropout_keeps_the_mean_and_follows_the_rows():
    def drop(rows, seed=0):
        x = np.ones((len(rows), 50, 100))
        return Dropout(0.25).apply({}, x, np.array(rows), rngs={"dropout": jax.random.key(seed)})

    whole = drop([0, 1, 2, 3])
    assert (whole == 0).mean() == pytest.approx(0.25, abs=0.02)
    assert whole.mean() == pytest.approx(1, abs=0.02)
    np.testing.assert_array_equal(drop([2, 3]), whole[2:])
    assert ((whole == 0) & (drop([0, 1, 2, 3], seed=1) == 0)).mean() == pytest.approx(
        1 / 16, abs=0.01
    )


def test_sampled_softmax_estimates_the_full_one():
    rng = np.random.default_rng(0)
    table = jax.numpy.asarray(rng.normal(0, 0.3, (2000, 8)))
    states = rng.normal(size=(3, 4, 8))
    targets = np.array([[1, 1, 900, 5], [1999, 3, 3, 0], [7, 8, 9, 1500]])
    own, key = targets[:, ::-1], jax.random.key(0)
    found = sampled_cross_entropy(
        states, targets, own, lambda i: table[i], jax.numpy.arange(2000), 800, key
    )
    np.testing.assert_allclose(found, cross_entropy(states @ table.T, targets), atol=0.15)
