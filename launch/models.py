"""Picks and loads the model that serves a request; the flags that every decoding verb shares."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from cpgn_jax import Cpgn
from cpgn_jax.expander import KIND as EXPANDER_KIND
from cpgn_jax.paraphraser import KINDS as CPGN_KINDS
from cpgn_jax.paraphraser import WEIGHTS as CPGN_WEIGHTS
from paracore import controls, requests
from paracore.errors import InputError
from paracore.evaluation.bench import System
from paracore.judging import judge
from paracore.nn import bert, precision
from paracore.pipeline import Paraphraser, Tools
from paracore.requests import Request, Result
from paracore.training import storage
from paracore.work import Options
from sowreap_jax import SowReap
from sowreap_jax.reap import KINDS as REAP_KINDS
from sowreap_jax.reap import WEIGHTS as REAP_WEIGHTS
from sowreap_jax.sow import WEIGHTS as SOW_WEIGHTS

MODEL = flags.DEFINE_string("model", "auto", "auto, sowreap, cpgn, or a training run or export.")
_SOW = flags.DEFINE_string("sow", None, "A SOW training run or export; by default the shipped one.")
_PARSER = flags.DEFINE_string("parser", "builtin", "builtin, stanza, or a trained parser's folder.")
_ENCODER = flags.DEFINE_string("encoder", bert.MINILM, "The model for alignment and BERTScore.")
_JUDGE = flags.DEFINE_string("judge", None, "A judge's run or export; by default the shipped one.")
_PRECISION = flags.DEFINE_enum("precision", "float32", precision.PRECISIONS, "Of matrix products.")
_NUM = flags.DEFINE_integer("num", 5, "The most paraphrases of each input.")
_SEED = flags.DEFINE_integer("seed", 0, "Another seed gives other wordings.")
_NOFILTER = flags.DEFINE_bool("nofilter", False, "Return the best candidates, meaning unchecked.")
_NOHARD = flags.DEFINE_bool("nohard", False, "Leave the hard controls to the model alone.")
_BEAM = flags.DEFINE_integer("beam", None, "The beam's width; by default 2, or 6 under controls.")
_TOP_K = flags.DEFINE_integer("top_k", None, "Sample from this many pieces, with no beam search.")
_DIVERSE = flags.DEFINE_bool("diverse", False, "Use Kumar et al.'s diverse decoding, a baseline.")
_EXPANDER = flags.DEFINE_string("expander", None, "A scpn_parses run, to make --model into SCPN.")

_CPGN_CONTROLS = {"length", "include", "template", "exemplar", "similarity"}
_FORCING, _NEUTRAL = {"length", "include", "exclude"}, {"protect", "min_quality"}
_KINDS = (*REAP_KINDS, *CPGN_KINDS)
_SHIPPED = {"reap_t5": REAP_WEIGHTS, "cpgn_t5": CPGN_WEIGHTS}
_BASELINES = ("reap", "transformer", "reap_lstm", "cpgn", "unconstrained", "lenemb", "lrpe", "scpn")


class Models:
    """Loads each model when first needed. `model` and `expander` override their flags."""

    def __init__(
        self, model: str | None = None, expander: str | None = None, sow: str | None = None
    ):
        self._family, self._folder = model or MODEL.value, None
        self._expander, self._sow = expander or _EXPANDER.value, _SOW.value or sow
        if self._family not in ("auto", "sowreap", "cpgn"):
            self._folder = Path(self._family)
            kind = storage.read_spec(self._folder, _KINDS)["kind"]
            self._family = "cpgn" if kind in CPGN_KINDS else "sowreap"
        if self._expander and self._family != "cpgn":
            raise InputError("--expander needs a CPGN model that follows a full parse as --model")
        given: Any = (_NUM, _SEED, _NOFILTER, _NOHARD, _BEAM, _TOP_K, _DIVERSE)
        self.options = Options(**{flag.name: flag.value for flag in given})

    @functools.cached_property
    def sowreap(self) -> SowReap:
        return SowReap(self._folder, self._sow, tools())

    @functools.cached_property
    def cpgn(self) -> Cpgn:
        return Cpgn(self._folder, tools(), self._expander)

    def fingerprint(self) -> str:
        """Of the weights and the other models: with the options, all that shapes a result."""
        stored: list[tuple[Path, Sequence[str]]] = [
            (folder, _KINDS) for folder in ([self._folder] if self._folder else _SHIPPED.values())
        ]
        stored += [(Path(self._sow or SOW_WEIGHTS), ("sow",))]
        stored += [(Path(_JUDGE.value or judge.WEIGHTS), (judge.KIND,))]
        stored += [(Path(self._expander), (EXPANDER_KIND,))] if self._expander else []
        names = [flag.value for flag in (_PARSER, _ENCODER, _PRECISION)]
        return repr((self._family, names, [storage.identity(*own) for own in stored]))

    def templates(self) -> dict[str, float]:
        folder = self._folder if self._family == "cpgn" else None
        return storage.read_spec(folder or CPGN_WEIGHTS, CPGN_KINDS)["templates"]["shares"]

    def is_sowreap(self, request: Request) -> bool:
        """Only REAP follows an order. It also varies more, and rewords an excluded word better."""
        given = _given(request)
        needs_cpgn = given & _CPGN_CONTROLS and not given & {"order", "follow"}
        return self._family == "sowreap" or (self._family == "auto" and not needs_cpgn)

    def _for(self, request: Request) -> Paraphraser:
        return self.sowreap if self.is_sowreap(request) else self.cpgn

    def _other_than_for(self, request: Request) -> Paraphraser:
        return self.cpgn if self.is_sowreap(request) else self.sowreap

    def paraphrase(self, asked: Sequence[Request], **changes: Any) -> list[Result]:
        """One result for each request, in order, under the flags' options with any `changes`.

        Under `auto`, a request that both models can serve goes to the other if it gets no output.
        """
        options = dataclasses.replace(self.options, **changes)
        results: dict[int, Result] = {}
        usable: dict[int, Request] = {}
        for index, request in enumerate(asked):
            try:
                controls.checked(request)  # So that a bad request waits for no model to load.
            except InputError as error:
                results[index] = requests.failure(request, error)
            else:
                usable[index] = request
        results |= _answers(usable, self._for, options)
        if self._family == "auto" and not options.nofilter:
            again = {
                i: r for i, r in usable.items() if _suits_both(r) and not results[i].paraphrases
            }
            second = _answers(again, self._other_than_for, options)
            results |= {index: result for index, result in second.items() if result.paraphrases}
        return [results[index] for index in range(len(asked))]


def _given(request: Request) -> set[str]:
    return {name for name, value in requests.controls_of(request).items() if value != []}


def _suits_both(request: Request) -> bool:
    """Whether it has a hard control that forces a change, and no control that needs one model."""
    return bool(_given(request) & _FORCING) and _given(request) <= _FORCING | _NEUTRAL


def _answers(
    asked: Mapping[int, Request], model_for: Callable[[Request], Paraphraser], options: Options
) -> dict[int, Result]:
    queues: dict[Paraphraser, dict[int, Request]] = {}
    for index, request in asked.items():
        queues.setdefault(model_for(request), {})[index] = request
    results: dict[int, Result] = {}
    for model, queue in queues.items():
        results |= dict(zip(queue, model.run(list(queue.values()), options), strict=True))
    return results


@functools.cache
def tools() -> Tools:
    return Tools(_PARSER.value, _ENCODER.value, _JUDGE.value, _PRECISION.value)


def systems(runs: str | None) -> dict[str, System]:
    """For the experiments: the runs in a folder by their configs' names, or the shipped models."""
    if runs and not Path(runs).is_dir():
        raise InputError(f"--runs names {runs}, which is not a folder")
    folders = {name: Path(runs, name) for name in (*_BASELINES, *_SHIPPED) if runs}
    if runs and not Path(runs, EXPANDER_KIND).is_dir():
        del folders["scpn"]  # It is one system with its expander.
    found, sow = {}, f"{runs}/sow" if runs and Path(runs, "sow").is_dir() else None
    for name, folder in (_SHIPPED | {n: f for n, f in folders.items() if f.is_dir()}).items():
        expander = f"{runs}/{EXPANDER_KIND}" if name == "scpn" else None
        own = Models(str(folder.resolve()), expander, sow)
        found[name] = System(own.fingerprint(), functools.partial(own._for, Request("")))
    return found
