import jax
import numpy as np
import pytest

from paracore.runtime import devices, trace_cache


@pytest.mark.parametrize("mapped", [devices.parallel, lambda f: trace_cache.parallel(f, "square")])
@pytest.mark.parametrize(("chosen", "used"), [(None, "highest"), ("default", "default")])
def test_an_accelerator_multiplies_in_float32_unless_told_otherwise(
    monkeypatch, mapped, chosen, used
):
    def square(x):
        seen.append(jax.config.values["jax_default_matmul_precision"])
        return x @ x

    seen = []
    monkeypatch.setattr(jax, "default_backend", lambda: "tpu")
    with jax.default_matmul_precision(chosen):
        found = mapped(square)(devices.replicate(np.full((2, 2), 3, np.float32)))
    assert seen == [used] and devices.unreplicate(found)[0, 0] == 18
