"""The CPGN paraphraser. These names are the public Python API; every other module is internal."""

from cpgn_jax.paraphraser import Cpgn
from paracore.errors import InputError
from paracore.types import Paraphrase, Request, Result

__all__ = ["Cpgn", "InputError", "Paraphrase", "Request", "Result"]
