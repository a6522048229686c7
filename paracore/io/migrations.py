"""Recognises a bulk job whose progress file has version 1, so that it can be resumed."""

import hashlib
from collections.abc import Mapping
from typing import Any

_CONTROLS = "order follow length include exclude protect template exemplar similarity"
_OPTIONS = "num seed nofilter nohard beam top_k"
_REMOVED_DEFAULTS = ("cross-encoder/nli-MiniLM2-L6-H768", "distilbert/distilgpt2", 4096)
# The digests of the weights that were shipped when progress files had version 1.
_REAP = "817dc654e821ef8f7232d08113e9fd68a6d6cc234b2f5c7cf2282d97eb8d332f"
_CPGN = "a3d77dd0bac4b56f9e6a2df1d0b94694922bc153c1ebc977c6deb5922247fd64"
_SOW = "57703471f1a1f3c2e5debd5da1e34c7d0d90391bb9be5638c43456586610bf68"


def version_1_fingerprint(job: Mapping[str, Any]) -> str:
    """Returns the job's fingerprint in version 1, which hashed the `repr`s of its settings."""

    def fields(names: str) -> str:
        return ", ".join(f"{name}={job.get(name)!r}" for name in names.split())

    names = [job["parser"], job["encoder"], *_REMOVED_DEFAULTS, job["precision"]]
    weights = [job["model"]] if job.get("model") else [_REAP, _CPGN]
    models = job["family"], names, [*weights, job.get("sow") or _SOW]
    settings = f"{models} Options({fields(_OPTIONS)}, n_best=False, diverse=False)"
    source = f"Source(text=None, path='', form={job['input_format']!r}, {fields('column shard')})"
    shared = f"Request(text='', id=None, {fields(_CONTROLS)})"
    layout = f"_Layout(form={job['format']!r}, {fields('explain columns')})"
    described = f"({job['input']!r}, {source}, {shared}, {layout}, {settings!r})"
    return hashlib.sha256(described.encode()).hexdigest()
