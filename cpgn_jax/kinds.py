"""The kinds of model that this package stores, and its shipped weights."""

from pathlib import Path

from paracore.pipeline.tools import JOINT
from paracore.runtime.exports import Kind

CPGN_WEIGHTS = Path(__file__).parent / "weights" / "cpgn_t5"

_LENGTH = "cpgn_jax.baselines.length_models"
CPGN_KINDS = {
    "cpgn": Kind("cpgn_jax.lstm_model:LstmCpgn", "cpgn_jax.tasks:CpgnTask"),
    "cpgn_helped": Kind("cpgn_jax.helped_model:HelpedCpgn", "cpgn_jax.tasks:CpgnTask"),
    "cpgn_t5": Kind("cpgn_jax.t5_model:T5Cpgn", "cpgn_jax.tasks:CpgnT5Task"),
    JOINT: Kind("cpgn_jax.t5_model:T5Cpgn"),
    "lenemb": Kind(f"{_LENGTH}:LenEmb", "cpgn_jax.tasks:CpgnTask"),
    "lrpe": Kind(f"{_LENGTH}:Lrpe", "cpgn_jax.tasks:CpgnTask"),
}
EXPANDER_KINDS = {
    "scpn_parses": Kind(
        "cpgn_jax.baselines.expander:Expander", "cpgn_jax.baselines.expander_task:ExpanderTask"
    ),
}
