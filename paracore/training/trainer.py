"""The training loop that all models share."""

import contextlib
import dataclasses
import json
import logging
import math
import signal
import time
import zlib
from pathlib import Path
from typing import Any

import filelock
import jax
import numpy as np
from flax import traverse_util

from paracore.errors import InputError
from paracore.runtime import devices, exports, files
from paracore.runtime.checkpoints import Checkpoints
from paracore.training import signals
from paracore.training.config import ADJUSTABLE
from paracore.training.report import Report
from paracore.training.steps import Steps, mean_metrics
from paracore.training.task import Batches, Loss, Params, Position, Task

log = logging.getLogger("sowreap")

# Exports omit these local paths.
_PATHS = ("data", "init_from", "average_with", "extra_labels", "paraphrases")
_PROFILED = (5, 20, 100)  # The steps to trace, from this process's start. Most shapes are compiled.


@dataclasses.dataclass
class _Progress:
    step: int = 0
    position: tuple[int, int] = (0, 0)
    best_loss: float | None = None
    stale_evaluations: int = 0


def train(
    task: Task, batches: Batches, workdir: Path, profile: bool = False, deadline: float = math.inf
) -> Path:
    """Trains in `workdir`, resuming any run there; returns the folder of the best export.

    Among several processes, every one reads the folder and only the first writes to it.
    Once `time.monotonic()` passes the `deadline`, the run saves and stops, as it does on SIGTERM.
    """
    for name in ("steps", "log_every", "eval_every", "batch_pieces", "accumulate"):
        if task.config[name] < 1:
            raise InputError(f"config.{name} must be at least 1, not {task.config[name]}")
    with files.writing(workdir), contextlib.ExitStack() as stack:
        if devices.is_first_host():
            workdir.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(filelock.FileLock(workdir / "lock", timeout=0))
            except filelock.Timeout as error:
                raise InputError(f"another trainer is running in {workdir}") from error
        return _Run(task, batches, workdir, deadline).finish(profile)


class _Run:
    def __init__(self, task: Task, batches: Batches, workdir: Path, deadline: float):
        self.task, self.batches, self.workdir, self.deadline = task, batches, workdir, deadline
        self.config = config = task.config
        self.settings = json.loads(config.to_json())
        self.steps = Steps(task)
        self.latest = Checkpoints(workdir, "latest")
        self.best = Checkpoints(workdir, "best")

        params = task.initial_params(config.seed)
        state = {"params": params, "optimizer": self.steps.optimizer.init(params)}
        state = jax.tree.map(np.asarray, state)
        self.progress = _Progress()
        if self.latest.step():
            meta = self.latest.meta()
            self._check_same_run(meta)
            state = {name: self.latest.restore(name, like) for name, like in state.items()}
            self.progress = _Progress(**meta["progress"])
            log.info("resuming %s at step %d", workdir, self.progress.step)
        elif config.init_from:
            folders = filter(None, (config.init_from, config.average_with))
            borrowed = [self._borrowed_params(folder, params) for folder in folders]
            state["params"] = jax.tree.map(lambda *each: sum(each) / len(each), *borrowed)
        elif config.average_with:
            raise InputError("config.average_with needs config.init_from too")
        if not devices.hosts_agree(
            zlib.crc32(f"{self.progress} {task.data.fingerprint}".encode()) >> 1
        ):
            raise InputError(f"the processes do not all see the same data and the same {workdir}")
        if devices.is_first_host():
            exports.write_vocabulary(workdir, task.vocabulary)
        self.state = devices.replicate(state)

    def _check_same_run(self, meta: dict[str, Any]) -> None:
        """Refuses other data or settings. `config_of_run` handles those that only one side has."""
        then, now = (
            traverse_util.flatten_dict(c, is_leaf=lambda at, _: at == ("corpus_weights",), sep=".")
            for c in (meta["config"], self.settings)
        )
        changes = [
            f"config.{name} was {then[name]!r} and is now {now[name]!r}"
            for name in sorted(then.keys() & now.keys() - ADJUSTABLE)
            if then[name] != now[name]
        ]
        if meta["data_fingerprint"] != self.task.data.fingerprint:
            changes.append("the data differs")
        if changes:
            raise InputError(
                f"{self.workdir} holds another run ({'; '.join(changes)}); choose a new --workdir"
            )

    def _borrowed_params(self, folder: str, like: Params) -> Params:
        kinds = (self.task.spec["kind"], *self.task.relatives)
        stored = exports.read_model(Path(folder), kinds)
        params = {name: stored.params.get(name, own) for name, own in like.items()}
        same_shapes = jax.tree.map(np.shape, params) == jax.tree.map(np.shape, like)
        same_shapes &= stored.spec["kind"] != kinds[0] or like.keys() >= stored.params.keys()
        if not same_shapes or stored.vocabulary != self.task.vocabulary:
            raise InputError(f"{folder} has another shape or vocabulary")
        return params

    def _done(self) -> bool:
        stalled = 0 < self.config.patience <= self.progress.stale_evaluations
        return stalled or self.progress.step >= self.config.steps

    def finish(self, profile: bool) -> Path:
        shown = (self.workdir, self.progress.step, self.config.steps)
        report = Report(*shown) if devices.is_first_host() else None
        with contextlib.ExitStack() as stack:
            if report:
                stack.callback(report.close)
            self._loop(report, stack.enter_context(signals.noting()), profile)
        if not report:
            return self.workdir / "export"
        if self.progress.step < self.config.steps:
            log.info("stopped early at step %d: the dev loss no longer falls", self.progress.step)
        model = exports.read_model(self.workdir, kinds=(self.task.spec["kind"],))
        config = {k: v for k, v in self.settings.items() if k not in _PATHS}
        training = {"config": config, "step": self.best.step(), "dev_loss": self.progress.best_loss}
        exports.export_model(self.workdir / "export", model, training)
        return self.workdir / "export"

    def _loop(self, report: Report | None, received: list[int], profile: bool) -> None:
        progress, config, first = self.progress, self.config, self.progress.step
        batches = self.steps.prefetched(self.batches.train(Position(*progress.position)))
        losses: list[Loss] = []
        saved_at = logged_at = time.monotonic()
        while not self._done():
            progress.position, batch = next(batches)
            must_stop = bool(received) or time.monotonic() > self.deadline
            with self._traced(profile and progress.step - first in _PROFILED):
                self.state, loss, stop = self.steps.train(
                    self.state, batch, progress.step, must_stop
                )
            progress.step += 1
            losses.append(loss)
            self._check_finite(float(loss.total))

            last = progress.step == config.steps
            if report:
                report.advance()
            if last or progress.step % config.log_every == 0:
                rate = sum(float(x.weight) for x in losses) / (time.monotonic() - logged_at)
                if report:
                    report.write(
                        progress.step, "train", {**mean_metrics(losses), "per_second": rate}
                    )
                losses, logged_at = [], time.monotonic()
            evaluating = last or progress.step % config.eval_every == 0
            if evaluating:
                self._evaluate(report)
            if evaluating or stop or time.monotonic() - saved_at > config.save_seconds:
                self._save(self.latest, self.state)
                saved_at = time.monotonic()
            if stop and not self._done():
                message = f"stopped at step {progress.step} and saved; run it again to go on"
                raise signals.Stopped(message, received[0] if received else signal.SIGTERM)

    def _traced(self, wanted: bool) -> contextlib.AbstractContextManager[Any]:
        folder = self.workdir / "tensorboard"
        return jax.profiler.trace(folder) if wanted else contextlib.nullcontext()

    def _check_finite(self, value: float) -> None:
        if not math.isfinite(value):
            raise InputError(
                f"training diverged at step {self.progress.step} (got {value}); the checkpoints "
                f"in {self.workdir} are from before that. Try a lower config.learning_rate"
            )

    def _evaluate(self, report: Report | None) -> None:
        progress = self.progress
        metrics = self.steps.evaluate(self.state, self.batches.dev())
        self._check_finite(metrics["loss"])
        if report:
            measures, samples = self.task.inspect(devices.unreplicate(self.state["params"]))
            report.write(progress.step, "dev", {**metrics, **measures}, samples)
        progress.stale_evaluations += 1
        if progress.best_loss is None or metrics["loss"] < progress.best_loss:
            progress.best_loss, progress.stale_evaluations = metrics["loss"], 0
            self._save(self.best, {"params": self.state["params"]})

    def _save(self, checkpoints: Checkpoints, replicated: dict[str, Any]) -> None:
        if not devices.is_first_host():
            return
        trees = devices.unreplicate(replicated)
        self._check_finite(sum(float(leaf.sum()) for leaf in jax.tree.leaves(trees["params"])))
        meta = {
            "spec": self.task.spec,
            "config": self.settings,
            "data_fingerprint": self.task.data.fingerprint,
            "progress": dataclasses.asdict(self.progress),
        }
        checkpoints.save(self.progress.step, trees, meta)
