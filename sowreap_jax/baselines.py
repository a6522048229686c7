"""The paper's baseline with an LSTM in REAP's place."""

from typing import Any

import jax.numpy as jnp
from flax import linen as nn

from paracore.nn.copy_lstm import Batch, CopyLstm, LstmConfig
from paracore.nn.layers import Array
from paracore.nn.ordered_transformer import ORDER_ROWS, order_table
from sowreap_jax.reap import PaperReap


class OrderedLstm(CopyLstm):
    """An LSTM that adds each subword's rank to the encoder state that the decoder attends to."""

    def setup(self) -> None:
        super().setup()
        self.ranks = self.param("ranks", order_table, (ORDER_ROWS, self.config.width))

    def _marked(self, states: Array, batch: Batch) -> Array:
        return states + jnp.take(self.ranks, batch["order"], axis=0)


class LstmReap(PaperReap):
    @staticmethod
    def build_network(spec: dict[str, Any]) -> nn.Module:
        return OrderedLstm(LstmConfig.from_spec(spec))
