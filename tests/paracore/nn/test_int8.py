import jax
import numpy as np
import pytest

from paracore.errors import InputError
from paracore.nn import int8, precision, t5
from paracore.nn.layout import for_inference
from paracore.search.interfaces import FlaxStepModel


def relative_error(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


@pytest.mark.parametrize(("rows", "width"), [(1, 128), (5, 7), (32, 48), (100, 768)])
def test_a_product_is_close_to_the_exact_one(rows, width):
    rng = np.random.default_rng(0)
    x, kernel = rng.normal(size=(rows, width)), rng.normal(size=(40, width))
    assert relative_error(int8.matmul(x, int8.quantised(kernel)), x @ kernel.T) < 0.015


def test_one_huge_activation_does_not_drown_the_others():
    rng = np.random.default_rng(0)
    x, kernel = rng.normal(size=(16, 768)), rng.normal(size=(40, 768))
    x[:, 5] = 60
    assert relative_error(int8.matmul(x, int8.quantised(kernel)), x @ kernel.T) < 0.02


def test_the_largest_bytes_do_not_saturate_and_zeros_stay_zero():
    x = np.zeros((16, 3072), "f")
    x[1:, ::64] = 1  # The rotation turns these into rows of equal values.
    np.testing.assert_allclose(int8.matmul(x, int8.quantised(x)), x @ x.T, rtol=1e-4, atol=1e-9)


def test_processors_with_and_without_vnni_get_the_same_product(monkeypatch):
    rng = np.random.default_rng(0)
    x, kernel = rng.normal(size=(16, 768)), int8.quantised(rng.normal(size=(40, 768)))
    found = []
    for has_vnni in (True, False):
        monkeypatch.setattr(int8, "HAS_VNNI", has_vnni)
        found.append(int8.matmul.__wrapped__(x, kernel))
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("tied", [True, False])
def test_t5_takes_nearly_the_same_step(make_t5, tied):
    network, params = t5.load_t5(make_t5(tie_word_embeddings=tied)[0])
    model, ids = FlaxStepModel(network, 0, 1), np.arange(3, 27).reshape(2, 12)

    @jax.jit
    def logits(params):
        return model.step(params, *model.start(params, {"ids": ids}, 2, 4), ids[:, :2], 0)[0]

    assert 0 < relative_error(logits(for_inference(params, "int8")), logits(params)) < 0.05


def test_a_network_that_is_not_pretrained_stays_exact():
    kernel = np.ones((4, 3), "f")
    assert for_inference({"a": {"kernel": kernel}}, "int8")["a"]["kernel"] is kernel


@pytest.mark.parametrize(("has_vnni", "chosen"), [(True, "int8"), (False, "float32")])
def test_auto_picks_int8_only_where_it_is_native(monkeypatch, has_vnni, chosen):
    monkeypatch.setattr(precision, "HAS_VNNI", has_vnni)
    assert precision.resolved("auto") == chosen and precision.resolved("bfloat16") == "bfloat16"


def test_an_accelerator_never_gets_int8(monkeypatch):
    monkeypatch.setattr(precision, "HAS_VNNI", True)
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    assert precision.resolved("auto") == "float32"
    with pytest.raises(InputError, match="on a GPU, give bfloat16"):
        precision.resolved("int8")


def test_a_product_can_be_debugged_without_jit():
    x = np.eye(4, dtype="f")
    with jax.disable_jit():
        np.testing.assert_allclose(int8.matmul(x, int8.quantised(x)), x, atol=1e-5)
