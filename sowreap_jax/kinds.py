"""The kinds of model that this package stores, and its shipped weights."""

from pathlib import Path

from paracore.pipeline.tools import JOINT
from paracore.runtime.exports import Kind

REAP_WEIGHTS = Path(__file__).parent / "weights" / "reap_t5"
SOW_WEIGHTS = Path(__file__).parent / "weights" / "sow"

REAP_KINDS = {
    "reap": Kind("sowreap_jax.reap:PaperReap", "sowreap_jax.reap_task:ReapTask"),
    "reap_t5": Kind("sowreap_jax.reap:T5Reap", "sowreap_jax.reap_task:ReapT5Task"),
    JOINT: Kind("sowreap_jax.reap:T5Reap"),
    "reap_lstm": Kind("sowreap_jax.baselines:LstmReap", "sowreap_jax.reap_task:ReapTask"),
}
SOW_KINDS = {"sow": Kind("sowreap_jax.sow:Sow", "sowreap_jax.sow_task:SowTask")}
