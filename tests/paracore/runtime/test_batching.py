import numpy as np

from paracore.runtime import batching, devices


def counting(shapes, **settings):
    def total(weights, batch):
        shapes.append(batch["x"].shape)
        return batch["x"].sum(1) * weights

    return batching.BatchedFunction(total, 256, (8, 16), **settings)


def test_any_mix_of_lengths_keeps_its_order_and_takes_few_shapes():
    shapes, rng = [], np.random.default_rng(0)
    function, weights = counting(shapes), devices.replicate(np.int32(2))
    for count in (0, 1, 2, 7, 33, 100, 500):
        rows = [rng.integers(9, size=rng.integers(1, 17)) for _ in range(count)]
        assert function(weights, [{"x": x} for x in rows]) == [2 * x.sum() for x in rows]
    assert len(set(shapes)) <= 3 * 2


def test_a_trace_is_kept_under_its_identity_and_a_damaged_one_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("SOWREAP_CACHE", str(tmp_path))

    def traces(identity):
        shapes = []
        function = counting(shapes, identity=identity)
        assert function(devices.replicate(np.int32(2)), [{"x": [1, 2]}]) == [6]
        return len(shapes)

    assert [traces("a"), traces("a"), traces("b")] == [1, 0, 1]
    for path in (tmp_path / "traces").iterdir():
        path.write_bytes(path.read_bytes()[:-9])
    assert [traces("a"), traces("a")] == [1, 0]


def test_no_batch_has_more_than_the_most_rows():
    shapes = []
    found = counting(shapes, most_rows=8)(devices.replicate(np.int32(1)), [{"x": [1, 2]}] * 40)
    assert found == [3] * 40 and set(shapes) == {(8, 8)}
