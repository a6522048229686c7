"""The systems that `evaluate` runs: a user's model, or all the runs of an experiment."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path

from cpgn_jax import constraints, scoring
from cpgn_jax.baselines.scpn import Scpn
from paracore.errors import InputError
from paracore.evaluation import bench
from paracore.evaluation.scores import Score
from paracore.evaluation.suite import Outputs, Suite
from paracore.nn.precision import resolved
from paracore.pipeline.controls import CPGN, SOWREAP
from paracore.pipeline.run import Pipeline
from paracore.pipeline.tools import JOINT, Folder, Tools
from paracore.types import Options
from sowreap import registry
from sowreap.baselines import NBest
from sowreap.paraphraser import Paraphraser
from sowreap_jax import order_sources
from sowreap_jax.reap import Reap

_SHIPPED = {"reap_t5": SOWREAP, "cpgn_t5": CPGN}
_BASELINES = (
    "reap",
    "transformer",
    "reap_lstm",
    "cpgn",
    "cpgn_helped",
    "unconstrained",
    "lenemb",
    "lrpe",
    "scpn",
)


def system(paraphraser: Paraphraser, family: str, expander: Folder | None = None) -> bench.System:
    """Wraps a paraphraser as a system to evaluate. With an `expander`, its CPGN becomes SCPN.

    The `family` is used if the paraphraser has both.
    """
    family = family if paraphraser.family == registry.AUTO else paraphraser.family
    if expander and family != CPGN:
        raise InputError("--expander needs a CPGN model that follows a full parse as --model")

    @functools.cache
    def usual() -> Pipeline:
        if expander:
            return Scpn(paraphraser.folder, paraphraser.tools, expander)
        return paraphraser.pipeline(family)

    def load(decoding: bench.Decoding) -> Pipeline:
        has_one_job = isinstance(model := usual().model, Reap) and not model.uses_order
        if decoding == "usual" and not has_one_job:
            return usual()
        return NBest(usual(), diverse=decoding == "diverse")

    described = paraphraser.settings(), registry.identity(expander), registry.shipped_identity()
    return bench.System(f"{family} {resolved(paraphraser.tools.precision)} {described!r}", load)


def systems(
    runs: str | None, sow: Folder | None, tools: Tools, with_shipped: bool = True
) -> dict[str, bench.System]:
    """Returns the runs in a folder and the shipped models, by the names of their configs."""
    if runs and not Path(runs).is_dir():
        raise InputError(f"--runs names {runs}, which is not a folder")
    found = {path.name: path for path in Path(runs).iterdir() if path.is_dir()} if runs else {}
    if "scpn_parses" not in found:
        found.pop("scpn", None)  # SCPN cannot run without its expander.
    both = found.get(JOINT, registry.AUTO if with_shipped else None)
    models = dict.fromkeys(_SHIPPED, both) if both else {}
    models |= {name: found[name] for name in (*_BASELINES, *_SHIPPED) if name in found}
    return {
        name: system(
            Paraphraser(model, sow or found.get("sow"), tools),
            _SHIPPED.get(name, CPGN),
            found["scpn_parses"] if name == "scpn" else None,
        )
        for name, model in models.items()
    }


def one_family(orders: str, kinds: Sequence[str]) -> str:
    """Picks one family for the whole test set, since a pair may have no constraint to draw."""
    return CPGN if kinds and orders == "sow" else SOWREAP


def decode(
    pipeline: Pipeline, suite: Suite, options: Options, orders: str, kinds: Sequence[str]
) -> tuple[Outputs, dict[str, functools.partial[Score]]]:
    """Returns the outputs, and functions that compute the scores that only the model can give."""
    asked = order_sources.requests_for(orders, suite, options.num, options.seed)
    if names := [kind.name for kind in constraints.types_named(kinds)]:
        drawn = scoring.only(names, scoring.from_references(suite))
        asked = [
            dataclasses.replace(
                scoring.as_request(r.text, drawn[r.id]), id=r.id, order=r.order, follow=r.follow
            )
            for r in asked
        ]
    if orders == "random":  # Each of a source's orders is a request of its own.
        options = dataclasses.replace(options, num=1)
    results = order_sources.merged(bench.served(asked, lambda own: pipeline.run(own, options)))
    if not isinstance(pipeline.model, Reap):
        return bench.texts_of(results), {}
    perplexity = functools.partial(order_sources.oracle_perplexity, pipeline.model, suite, results)
    return bench.texts_of(results), {"oracle_perplexity": perplexity}
