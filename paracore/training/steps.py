"""The compiled training and evaluation steps."""

import collections
import concurrent.futures
import functools
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import optax
from ml_collections import ConfigDict

from paracore.nn.precision import narrowed, with_transposes
from paracore.runtime import devices
from paracore.runtime.batching import Batch
from paracore.training.task import Loss, Params, StepContext, Task

T = TypeVar("T")
_AHEAD = 3


def learning_rate(config: ConfigDict, step: int) -> float:
    """Returns the rate at `step`, counted from 0. It warms up, holds, then decays linearly."""
    rise = (step + 1) / max(config.warmup_steps, 1)
    fall = (config.steps - step) / max(config.decay_share * config.steps, 1)
    return config.learning_rate * min(rise, 1.0, fall)


def mean_metrics(losses: Iterable[Loss]) -> dict[str, float]:
    summed = jax.tree.map(lambda *values: float(np.sum(values)), *losses)
    totals = {"loss": summed.total, **summed.parts}
    return {name: value / max(summed.weight, 1) for name, value in totals.items()}


class Steps:
    """A task's steps. Their `state` is a replicated dictionary of `params` and `optimizer`."""

    def __init__(self, task: Task):
        self._task, self._config = task, (config := task.config)
        self.optimizer = optax.chain(
            optax.clip_by_global_norm(config.clip_norm), optax.scale_by_adam(b2=config.adam_beta2)
        )
        self._frozen = devices.replicate(with_transposes(narrowed(task.frozen, config.precision)))
        self._train = devices.parallel(self._update, donate=(0,), across_hosts=True)
        self._evaluate = devices.parallel(
            lambda params, frozen, batch: devices.total(task.loss(params, frozen, batch, None)),
            across_hosts=True,
        )

    def _gradients(self, params: Params, frozen: Any, batch: Any, clock: Any) -> tuple[Any, Loss]:
        """Sums the gradients and the loss over this device's rows, in `config.accumulate` parts."""
        key = jax.random.fold_in(jax.random.key(self._config.seed), clock["step"])
        whole, parts = (batch, devices.row_numbers(len(batch[min(batch)]))), self._config.accumulate

        def objective(params: Params, part: Any, rows: jax.Array) -> tuple[jax.Array, Loss]:
            params = narrowed(params, self._config.precision)
            loss = self._task.loss(params, frozen, part, StepContext(key, rows, clock["progress"]))
            return loss.total, loss

        of_part = functools.partial(jax.grad(objective, has_aux=True), params)
        if parts == 1:
            return of_part(*whole)
        split = jax.tree.map(lambda x: x.reshape(parts, -1, *x.shape[1:]), whole)
        shapes = jax.eval_shape(of_part, *jax.tree.map(lambda x: x[0], split))
        zeros = jax.tree.map(lambda x: jnp.zeros(x.shape, x.dtype), shapes)
        return jax.lax.scan(
            lambda sums, x: (jax.tree.map(jnp.add, sums, of_part(*x)), None), zeros, split
        )[0]

    def _update(self, state: Any, frozen: Any, batch: Any, clock: Any) -> tuple[Any, Any]:
        gradients, loss = devices.total(self._gradients(state["params"], frozen, batch, clock))
        gradients = jax.tree.map(lambda g: g / jnp.maximum(loss.weight, 1), gradients)
        updates, optimizer = self.optimizer.update(gradients, state["optimizer"])
        params = jax.tree.map(lambda p, u: p - clock["rate"] * u, state["params"], updates)
        return {"params": params, "optimizer": optimizer}, (loss, devices.total(clock["stop"]))

    def placed(self, batch: Batch) -> Any:
        """Shards the batch and puts it on the devices, as `train` expects it."""
        return devices.put(devices.shard(batch, True, self._config.accumulate))

    def prefetched(self, batches: Iterator[tuple[T, Batch]]) -> Iterator[tuple[T, Any]]:
        """Yields from the endless `batches`, which a thread builds and places a few steps ahead."""

        def fetch() -> tuple[T, Any]:
            label, batch = next(batches)
            return label, self.placed(batch)

        worker = concurrent.futures.ThreadPoolExecutor(1)
        ahead = collections.deque(worker.submit(fetch) for _ in range(_AHEAD))
        try:
            while True:
                yield ahead.popleft().result()
                ahead.append(worker.submit(fetch))
        finally:
            worker.shutdown(wait=False, cancel_futures=True)

    def train(
        self, state: Any, batch: Any, step: int, stop: bool = False
    ) -> tuple[Any, Loss, bool]:
        """Consumes `state`. Returns the new state, the loss and whether any host wants to stop."""
        clock = {
            "step": np.int32(step),
            "progress": np.float32(step / self._config.steps),
            "rate": np.float32(learning_rate(self._config, step)),
            "stop": np.int32(stop),
        }
        state, outcome = self._train(state, self._frozen, batch, devices.replicate(clock))
        loss, stopping = devices.unreplicate(outcome)
        return state, loss, bool(stopping)

    def evaluate(self, state: Any, dev: Iterable[Batch]) -> dict[str, float]:
        batches = (devices.shard(batch, across_hosts=True) for batch in dev)
        return mean_metrics(
            devices.unreplicate(self._evaluate(state["params"], self._frozen, b)) for b in batches
        )
