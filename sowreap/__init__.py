"""A controllable English paraphraser. These names are its public API, and all else is internal."""

from cpgn_jax import Cpgn
from paracore.errors import InputError
from paracore.types import Paraphrase, Request, Result
from sowreap.paraphraser import Paraphraser, load
from sowreap_jax import SowReap

__all__ = [
    "Cpgn",
    "InputError",
    "Paraphrase",
    "Paraphraser",
    "Request",
    "Result",
    "SowReap",
    "load",
]
