import os

import jax.numpy as jnp
import numpy as np
import pytest
import safetensors.numpy

from paracore.errors import InputError
from paracore.nn import lora, t5
from paracore.nn.merging import merged
from paracore.runtime import devices, hub, weight_cache

WEIGHTS = {"a": {"kernel": np.arange(600).reshape(20, 30).T.astype(jnp.bfloat16)}}


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("SOWREAP_CACHE", str(tmp_path))
    return tmp_path / "weights"


def test_weights_are_built_once_and_reach_the_device_without_a_copy(root):
    weight_cache.cached("key", lambda: WEIGHTS)
    kernel = weight_cache.cached("key", lambda: pytest.fail("built again"))["a"]["kernel"]
    assert kernel.dtype == jnp.bfloat16 and (kernel == WEIGHTS["a"]["kernel"]).all()
    assert devices.replicate(kernel).unsafe_buffer_pointer() == kernel.ctypes.data


def test_many_arrays_keep_one_file_open(root):
    weights = {str(size): np.arange(size, dtype="f") for size in range(1, 50)}
    before = len(os.listdir("/dev/fd"))
    found = weight_cache.cached("key", lambda: weights)
    assert len(os.listdir("/dev/fd")) <= before + 1
    assert all((x == weights[name]).all() and not x.ctypes.data % 64 for name, x in found.items())


@pytest.mark.parametrize("name", ["arrays.bin", "arrays.json"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_an_entry_that_was_cut_short_is_repaired(root, name, kept):
    weight_cache.cached("key", lambda: WEIGHTS)
    size = (path := root / "merged-key" / name).stat().st_size
    os.truncate(path, int(kept * size))
    assert weight_cache.cached("key", lambda: WEIGHTS)["a"]["kernel"][29, 19] == 600
    assert path.stat().st_size == size


def test_the_entry_used_longest_ago_makes_room(root, monkeypatch):
    monkeypatch.setattr(weight_cache, "_MOST_BYTES", 3000)
    (root / "mine").mkdir(parents=True)
    os.utime(root / "mine", (0, 0))
    for age, key in enumerate("ab"):
        weight_cache.cached(key, lambda: WEIGHTS)
        os.utime(root / f"merged-{key}", (age, age))
    for key in "ac":
        weight_cache.cached(key, lambda: WEIGHTS)
    assert sorted(path.name for path in root.iterdir()) == ["merged-a", "merged-c", "mine"]


def test_a_cache_that_cannot_be_written_is_done_without(root):
    root.touch()
    assert weight_cache.cached("key", lambda: WEIGHTS) is WEIGHTS


def test_another_adapter_or_precision_gets_other_weights(root, make_t5):
    base = t5.load_t5(name := make_t5(num_layers=1)[0])[1]
    adapter, found = lora.create(base, 2, 0), []
    for precision, change in (("float32", 0), ("float32", 1), ("bfloat16", 0)):
        adapter["encoder_0"]["expand"]["up"] += change
        [kernel] = merged(base, adapter, precision, name)["encoder_0"]["expand"].values()
        [fresh] = merged(base, adapter, precision)["encoder_0"]["expand"].values()
        assert (kernel == fresh).all()
        found.append(kernel.tobytes())
    assert len(set(found)) == 3


def test_safetensors_of_any_type_are_read_and_a_cut_file_is_refused(tmp_path):
    floats = {"wide": np.arange(6, dtype="f").reshape(2, 3), "half": np.ones(3, np.float16)}
    safetensors.numpy.save_file(floats | {"ids": np.arange(3)}, path := tmp_path / "file")
    read = hub.read_safetensors(path)
    assert read.keys() == floats.keys()
    assert all(x.dtype == np.float32 and (x == floats[name]).all() for name, x in read.items())
    del read
    os.truncate(path, path.stat().st_size - 1)
    with pytest.raises(InputError, match="missing or damaged"):
        hub.read_safetensors(path)
