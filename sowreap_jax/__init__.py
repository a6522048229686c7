"""SOW-REAP. These names are the public Python API; every other module is internal."""

from paracore.errors import InputError
from paracore.types import Paraphrase, Request, Result
from sowreap_jax.paraphraser import SowReap

__all__ = ["InputError", "Paraphrase", "Request", "Result", "SowReap"]
