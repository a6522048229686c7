"""Times T5 with REAP's merged adapter against Transformers and CTranslate2.

Each input is a sentence in SOW's best order. Every engine runs at each of several batch sizes,
and its best rate counts. The last line printed gives the output subwords per second.
"""

import functools
import statistics
from collections.abc import Callable, Sequence

import peers
import timing
from absl import flags

from paracore.nn import lora
from paracore.nn.precision import FASTEST, resolved
from paracore.runtime import exports
from paracore.search.beam import Search
from paracore.text.style import Sentence
from sowreap_cli import cli
from sowreap_jax import SowReap, reap
from sowreap_jax.kinds import REAP_KINDS, REAP_WEIGHTS

_SIZES = flags.DEFINE_list("sizes", ["4", "16", "64"], "The batch sizes to try, in sentences.")
_BEAMS = flags.DEFINE_integer("beams", 4, "The width of the beam; 1 is greedy.")

Run = Callable[[], list[tuple[int, ...]]]


def _jobs() -> list[reap.ReapJob]:
    results = SowReap.load().paraphrase(timing.sentences(128), num=1, nofilter=True)
    orders = (tuple(r.paraphrases[0].order) if r.paraphrases else None for r in results)
    return [
        reap.ReapJob(Sentence.of(r.source), order) for r, order in zip(results, orders, strict=True)
    ]


def _ours(jobs: Sequence[reap.ReapJob], precision: str, size: int) -> Run:
    # The peers, too, go on until as many hypotheses have ended as there are beams.
    ours, search = (
        exports.load_model(REAP_WEIGHTS, REAP_KINDS, precision),
        Search(_BEAMS.value, results=_BEAMS.value),
    )
    ours.most_hypotheses = size * _BEAMS.value
    ours.subwords_per_batch = ours.most_hypotheses * ours.buckets[-1]
    return lambda: [own[0].ids if own else () for own in ours.search(jobs, search)]


def main() -> None:
    stored = exports.read_model(REAP_WEIGHTS, REAP_KINDS)
    bare = reap.T5Reap(stored.spec)
    jobs = sorted(_jobs(), key=lambda job: len(bare.inputs(job)["ids"]))
    inputs = [bare.inputs(job)["ids"] for job in jobs]
    limit = max(bare.example(job)["limit"] for job in jobs)
    base = stored.spec["base"]
    model = peers.with_weights(base, lora.merge(bare.base, stored.params))
    others = peers.ctranslate2_engines(model, base, _BEAMS.value)
    others["transformers"] = peers.transformers_engine(model, _BEAMS.value)
    ours = {f"ours_{precision}": precision for precision in ("float32", resolved(FASTEST))}
    rates, outputs = dict.fromkeys([*ours, *others], 0.0), {}
    for size in map(int, _SIZES.value):
        for name in rates:
            if name in ours:
                seconds, compiling, outputs[name] = timing.warmed(_ours(jobs, ours[name], size))
            else:
                others[name](inputs[:2], limit, size)
                run = functools.partial(others[name], inputs, limit, size)
                (seconds, outputs[name]), compiling = timing.timed(run), 0.0
            rate = sum(len(ids) + 1 for ids in outputs[name]) / seconds
            rates[name] = max(rates[name], rate)
            timing.report(engine=name, batch=size, per_second=rate, compile_seconds=compiling)
    same = {
        name: statistics.fmean(
            a == b for a, b in zip(own, outputs["ctranslate2_float32"], strict=True)
        )
        for name, own in outputs.items()
    }
    timing.report(sentences=len(jobs), threads=timing.THREADS, equal_to_ctranslate2_float32=same)
    timing.report(**{name: round(rate, 1) for name, rate in rates.items()})


if __name__ == "__main__":
    cli.run(main)
