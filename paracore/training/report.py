"""A run's progress bar, JSON Lines log and TensorBoard events."""

import json
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

import tensorboardX
import tqdm

from paracore.runtime import files

log = logging.getLogger("sowreap")


class Report:
    def __init__(self, run: Path, step: int, steps: int):
        """Forgets whatever was logged after `step`, which a resumed run is about to repeat."""
        self._path = run / "metrics.jsonl"
        lines = self._path.read_text("utf-8").splitlines(True) if self._path.exists() else []
        with files.replacing(self._path) as stream:
            stream.writelines(x for x in lines if x[-1] == "\n" and json.loads(x)["step"] <= step)
        self._events = tensorboardX.SummaryWriter(str(run / "tensorboard"), purge_step=step + 1)
        self._bar = tqdm.tqdm(
            initial=step, total=steps, unit="step", mininterval=0.5 if sys.stderr.isatty() else 30
        )

    def advance(self) -> None:
        self._bar.update()

    def write(
        self, step: int, split: str, metrics: dict[str, float], samples: Sequence[str] = ()
    ) -> None:
        record = {
            "step": step,
            "split": split,
            **metrics,
            **({"samples": samples} if samples else {}),
        }
        with self._path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(record) + "\n")
        for name, value in metrics.items():
            self._events.add_scalar(f"{split}/{name}", value, step)
        if split == "train":
            self._bar.set_postfix(loss=f"{metrics['loss']:.3f}", refresh=False)
            return
        self._events.add_text(f"{split}/samples", "\n\n".join(samples), step)
        summary = ", ".join(f"{name} {value:.3f}" for name, value in metrics.items())
        self._bar.clear()
        log.info("\n  ".join([f"step {step}, {split}: {summary}", *samples]))

    def close(self) -> None:
        self._bar.close()
        self._events.close()
