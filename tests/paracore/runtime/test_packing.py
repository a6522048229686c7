import jax
import numpy as np

from paracore.nn import t5
from paracore.runtime import batching, devices
from paracore.runtime.packing import PackedFunction, packed


def test_every_example_gets_a_place_and_no_row_overflows():
    examples = [{"a": [n] * n, "b": [n] * (9 - n)} for n in range(1, 9)] * 3
    rows = packed(examples, {"a": 12, "b": 10})
    assert len(rows) < len(examples) * 0.6
    assert all(len(row["a"]) <= 12 and len(row["b"]) <= 10 for row in rows)
    assert sorted(n for row in rows for n in row["a"]) == sorted(
        n for e in examples for n in e["a"]
    )
    assert rows[0]["b_segments"] == [1] * 8 + [2] * 2


def test_t5_scores_packed_examples_as_it_does_separate_ones(make_t5):
    network, params = t5.load_t5(make_t5()[0])
    examples = [
        {"ids": [9, 40, 1, 41, 1], "targets": [7, 8, 1]},
        {"ids": [200, 5, 1], "targets": [30, 31, 32, 1]},
    ]
    score = jax.jit(lambda batch: network.apply({"params": params}, batch, method="log_probs"))
    apart = score(batching.stack(examples, 2, 10))
    score = jax.jit(
        lambda batch: t5.T5(network.config).apply({"params": params}, batch, method="log_probs")
    )
    [together] = score(batching.stack(packed(examples, {"ids": 10, "targets": 10}), 1, 10))
    np.testing.assert_allclose(together[:7], [*apart[0, :3], *apart[1, :4]], atol=1e-4)


def test_each_packed_example_gets_its_own_results_whatever_its_length():
    def sums(weights, batch):
        together = batch["ids_segments"][:, :, None] == batch["ids_segments"][:, None]
        return weights * batch["ids"] + (together * batch["ids"][:, None]).sum(-1)

    rng = np.random.default_rng(0)
    rows = [rng.integers(1, 9, size) for size in (1, 40, 96, 3, 97, 50, 300, 7)]
    function, weights = PackedFunction(sums, 512, "packed sums"), devices.replicate(np.int32(2))
    for ids, found in zip(rows, function(weights, [{"ids": x} for x in rows]), strict=True):
        np.testing.assert_array_equal(found, 2 * ids + ids.sum())
    assert function(weights, []) == []
