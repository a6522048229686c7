"""Times training steps of the paper's REAP, with dropout, in target subwords per second.

training.py --records=DIR --arrays=FILE.npz --torch    # This saves batches and also times PyTorch.
training.py --arrays=FILE.npz                          # This needs no TensorFlow.
"""

import itertools
from typing import Any

import jax
import numpy as np
import timing
from absl import flags
from ml_collections import ConfigDict

from paracore.nn.ordered_transformer import NetworkConfig, OrderedTransformer
from paracore.nn.precision import PRECISIONS
from paracore.runtime import devices
from paracore.training import losses
from paracore.training.steps import Steps
from paracore.training.task import Loss, Params, StepContext, Task
from sowreap_cli import cli
from sowreap_cli.configs import reap as paper
from sowreap_jax.coverage import loss_with_coverage

_ARRAYS = flags.DEFINE_string("arrays", None, "An .npz file of batches.", required=True)
_RECORDS = flags.DEFINE_string("records", None, "Prepared records, to write that file from.")
_SUBWORDS = flags.DEFINE_integer("batch_pieces", None, "With --records; by default the config's.")
_PRECISION = flags.DEFINE_enum("precision", "float32", PRECISIONS, "Of our matrix products.")
_TORCH = flags.DEFINE_bool("torch", False, "Also time an nn.Transformer, on the same device.")
_BATCHES = 60


class _Arrays(Task):
    def __init__(self, config: ConfigDict, spec: dict[str, Any]):
        self.config = config
        self.network = OrderedTransformer(NetworkConfig.from_spec(spec))

    def initial_params(self, seed: int) -> Params:
        return losses.initial_params(self.network, ["order"], seed)

    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        return loss_with_coverage(self.network, params, batch, context, self.config)

    def inspect(self, params: Params) -> tuple[dict[str, float], list[str]]:
        return {}, []


def _save_batches(config: ConfigDict) -> float:
    """Returns the seconds that the input pipeline takes for a batch, over a whole epoch."""
    from input_pipeline.buckets import Batcher
    from input_pipeline.stream import Stream
    from sowreap_jax.reap_task import ReapTask

    config.update(data=_RECORDS.value, batch_pieces=_SUBWORDS.value or config.batch_pieces)
    task = ReapTask(config)
    blocks = map(Stream(task).block, range(task.data.blocks_per_epoch))
    batcher = Batcher(config.batch_pieces)
    seconds, made = timing.timed(lambda: [b for block in blocks for b in batcher.add(block)])
    chosen = enumerate(made[index * len(made) // _BATCHES] for index in range(_BATCHES))
    arrays: Any = {f"{name}{i}": array for i, batch in chosen for name, array in batch.items()}
    np.savez(_ARRAYS.value, vocab_size=task.spec["vocab_size"], **arrays)
    return seconds / len(made)


def _operations(spec: dict[str, Any], batches: list[dict[str, np.ndarray]]) -> float:
    """Returns the FLOPs of the products with weights, forward and backward, less padding."""
    read, written = (sum(np.count_nonzero(b[n]) for b in batches) for n in ("ids", "targets"))
    layer = 6 * spec["width"] + 2 * spec["inner_width"]  # Each side makes half of cross-attention.
    return (
        6.0
        * spec["width"]
        * (spec["layers"] * layer * (read + written) + spec["vocab_size"] * written)
    )


def main() -> None:
    config = paper.get_config()
    config.precision = _PRECISION.value
    input_seconds = _save_batches(config) if _RECORDS.value else None
    spec = {"vocab_size": int(np.load(_ARRAYS.value)["vocab_size"]), **config.model}
    task = _Arrays(config, spec)
    steps, params = Steps(task), task.initial_params(0)
    state = devices.replicate({"params": params, "optimizer": steps.optimizer.init(params)})
    with np.load(_ARRAYS.value) as saved:
        batches = [
            {n: saved[f"{n}{i}"] for n in ("ids", "order", "targets")} for i in range(_BATCHES)
        ]
    stream = steps.prefetched(enumerate(itertools.cycle(batches)))

    def train() -> Any:
        nonlocal state
        for step in range(_BATCHES):
            state = steps.train(state, next(stream)[1], step)[0]
        return state  # The stopwatch waits for it.

    seconds, compiling, _ = timing.warmed(train)
    subwords = sum(np.count_nonzero(batch["targets"]) for batch in batches)
    pairs = sum(np.count_nonzero(batch["targets"][:, 0]) for batch in batches)
    peak = timing.matrix_rate() * jax.local_device_count()
    figures = {"ours": subwords / seconds, "pairs": pairs / seconds, "compile_seconds": compiling}
    figures["share_of_float32_peak"] = _operations(spec, batches) / seconds / peak
    if input_seconds:
        figures["input_share"] = input_seconds * _BATCHES / seconds
    if _TORCH.value:
        import torch_reap

        figures["torch"] = subwords / timing.warmed(torch_reap.trainer(spec, batches))[0]
    timing.report(device=jax.devices()[0].device_kind, devices=jax.device_count(), **figures)


if __name__ == "__main__":
    cli.run(main)
