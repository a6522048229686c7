"""A PyTorch `nn.Transformer` shaped like the paper's REAP, to time training against."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import timing
import torch
from torch import nn

from paracore.nn.ordered_transformer import ORDER_ROWS
from paracore.nn.transformer import sinusoids
from paracore.runtime.batching import Batch
from paracore.text.vocabulary import BOS, PAD

torch.set_num_threads(timing.THREADS)


class _Reap(nn.Module):
    def __init__(self, spec: dict[str, Any]):
        super().__init__()
        width, layers = spec["width"], spec["layers"]
        self.words = nn.Embedding(spec["vocab_size"], width)
        nn.init.normal_(self.words.weight, std=width**-0.5)
        self.ranks, self.drop = nn.Embedding(ORDER_ROWS, width), nn.Dropout(spec["dropout"])
        self.places = torch.tensor(sinusoids(512, width), device=timing.torch_device())
        shape = width, spec["heads"], layers, layers, spec["inner_width"], spec["dropout"]
        self.body = nn.Transformer(*shape, batch_first=True)

    def _embed(self, ids: Any) -> Any:
        return self.drop(self.words(ids) * self.places.shape[1] ** 0.5 + self.places[: len(ids[0])])

    def forward(self, ids: Any, order: Any, targets: Any) -> Any:
        memory = self.body.encoder(self._embed(ids), src_key_padding_mask=ids == PAD)
        states = self.body.decoder(
            self._embed(nn.functional.pad(targets, (1, -1), value=BOS)),
            memory + self.ranks(order),
            tgt_mask=nn.Transformer.generate_square_subsequent_mask(targets.shape[1], ids.device),
            memory_key_padding_mask=ids == PAD,
        )
        logits = (states @ self.words.weight.T).flatten(0, 1)
        return nn.functional.cross_entropy(logits, targets.flatten(), ignore_index=PAD)


def _sorted_batches(batches: Sequence[Batch]) -> list[list[Any]]:
    """Regroups the pairs by length into as many batches, each padded only to its longest row."""
    rows = [
        [torch.tensor(row[:length], dtype=torch.long) for row, length in subwords]
        for batch in batches
        for ids, order, targets in zip(batch["ids"], batch["order"], batch["targets"], strict=True)
        if (read := np.count_nonzero(ids))
        for subwords in [((ids, read), (order, read), (targets, np.count_nonzero(targets)))]
    ]
    rows.sort(key=lambda row: (len(row[2]), len(row[0])))
    totals = np.cumsum([len(row[2]) for row in rows])
    numbers = (totals - 1) * len(batches) // totals[-1]
    groups = ([rows[i] for i in np.flatnonzero(numbers == n)] for n in range(len(batches)))
    return [
        [nn.utils.rnn.pad_sequence(side, batch_first=True) for side in zip(*group, strict=True)]
        for group in groups
    ]


def trainer(spec: dict[str, Any], batches: Sequence[Batch]) -> Callable[[], float]:
    """Returns a function that trains on each batch once, without our coverage loss."""
    model = _Reap(spec).to(device := timing.torch_device())
    ready = [[side.to(device) for side in batch] for batch in _sorted_batches(batches)]
    optimizer = torch.optim.Adam(model.parameters(), 1e-4)

    def train() -> float:
        for batch in ready:
            optimizer.zero_grad()
            model(*batch).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
        return model.ranks.weight[0, 0].item()  # Reading a weight waits for the device.

    return train
