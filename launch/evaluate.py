"""Scores a model or a file of outputs, runs a paper's experiments, or scores rating sheets.

evaluate --input=PAIRS (--model=... | --outputs=FILE) [--format=text|json]
evaluate --input=PAIRS --experiment=sowreap|cpgn --output=DIR [--runs=DIR]
evaluate --ratings=SHEET[,SHEET...] --key=FILE
"""

import dataclasses
import functools
from pathlib import Path

from absl import flags

from cpgn_jax import constraints, scoring
from cpgn_jax import experiments as cpgn_experiments
from input_pipeline import pairs
from paracore import cli, result_files
from paracore.errors import InputError
from paracore.evaluation import bench, rating, summary
from paracore.evaluation.analysis import Analysis
from paracore.evaluation.suite import Outputs, Suite
from paracore.metrics.scores import Score
from sowreap_cli import models
from sowreap_jax import experiments as sowreap_experiments
from sowreap_jax import order_sources

_EXPERIMENTS = {"sowreap": sowreap_experiments.PARTS, "cpgn": cpgn_experiments.PARTS}

_INPUT = flags.DEFINE_string("input", None, "A pair file of sources and references.")
_INPUT_FORMAT = flags.DEFINE_enum("input_format", "auto", pairs.FORMATS, "The pair file's form.")
_LABEL = flags.DEFINE_string("label", None, "In a table with labels, that of the paraphrases.")
_LIMIT = flags.DEFINE_integer("limit", None, "Use only the first so many pairs.", lower_bound=1)
_OUTPUTS = flags.DEFINE_string("outputs", None, "Outputs to score: a sentence a line, or .jsonl.")
_AGAINST = flags.DEFINE_string("against", None, "Other outputs, for a paired bootstrap.")
_METRICS = flags.DEFINE_list("metrics", None, "The metrics to report; by default all.")
_ORDERS = flags.DEFINE_enum("orders", "sow", order_sources.KINDS, "Where word orders come from.")
_CONSTRAINTS = flags.DEFINE_list(
    "constraints", [], "Kinds to draw from each reference and ask for."
)
_WORDNET = flags.DEFINE_string("wordnet", None, "WordNet's folder, or none; by default Debian's.")
_FORMAT = flags.DEFINE_enum("format", "text", ["text", "json"], "The report's format.")
_EXPERIMENT = flags.DEFINE_enum("experiment", None, list(_EXPERIMENTS), "The paper to follow.")
_PARTS = flags.DEFINE_list("parts", None, "The experiment's parts to run; by default all.")
_OUTPUT = flags.DEFINE_string("output", None, "The experiment's folder.")
_RUNS = flags.DEFINE_string("runs", None, "A folder of training runs, named after their configs.")
_RECORDS = flags.DEFINE_string("records", None, "Training records, for the plots' histograms.")
_PER_INPUT = flags.DEFINE_integer(
    "per_input", None, "Sample so many free constraints for each input.", lower_bound=1
)
_RATINGS = flags.DEFINE_list("ratings", None, "Filled-in rating sheets, one for each rater.")
_KEY = flags.DEFINE_string("key", None, "The key that was written with the sheet.")


def _decode(chosen: models.Models, suite: Suite) -> tuple[Outputs, dict[str, Score]]:
    """The outputs, and the scores that only the model itself can give."""
    asked = order_sources.requests_for(
        _ORDERS.value, suite, chosen.options.num, chosen.options.seed
    )
    if kinds := [kind.name for kind in constraints.kinds_named(_CONSTRAINTS.value)]:
        drawn = scoring.only(kinds, scoring.from_references(suite))
        controls = (scoring.as_request(r.text, drawn[r.id]) for r in asked)
        asked = [
            dataclasses.replace(own, id=r.id, order=r.order, follow=r.follow)
            for r, own in zip(asked, controls, strict=True)
        ]
    num = {"num": 1} if _ORDERS.value == "random" else {}
    results = order_sources.merged(bench.served(asked, functools.partial(chosen.paraphrase, **num)))
    if _METRICS.value or not chosen.is_sowreap(asked[0]):
        return bench.texts_of(results), {}
    perplexity = order_sources.oracle_perplexity(chosen.sowreap.writer, suite, results)
    return bench.texts_of(results), {"oracle_perplexity": perplexity}


def _score(chosen: models.Models, suite: Suite, total: int) -> None:
    names, own = suite.checked(_METRICS.value), dict[str, Score]()
    others = result_files.read_outputs(_AGAINST.value, total) if _AGAINST.value else None
    if _OUTPUTS.value:
        outputs: Outputs = result_files.read_outputs(_OUTPUTS.value, total)[: _LIMIT.value]
    elif models.MODEL.value == "copy":
        outputs = [[source] for source in suite.sources]
    else:
        outputs, own = _decode(chosen, suite)
    against = suite.scores(others[: _LIMIT.value], names) if others else None
    report = summary.of(outputs, suite.scores(outputs, names) | own, against)
    print(summary.FORMATS[_FORMAT.value](report))


def _family() -> str | None:
    """In place of --model. Under `auto`, a pair with no constraint to draw would go to SOW-REAP."""
    if models.MODEL.value == "auto" and _CONSTRAINTS.value and _ORDERS.value == "sow":
        return "cpgn"
    return "auto" if models.MODEL.value == "copy" else None


def _training_values() -> dict[str, list[float]]:
    from input_pipeline.records import PreparedData

    return PreparedData(Path(_RECORDS.value or "")).target_values()


def main() -> None:
    if _RATINGS.value:
        if not _KEY.value:
            raise InputError("--ratings needs --key, the file that was written with the sheet")
        print(summary.FORMATS[_FORMAT.value](rating.score_sheets(_RATINGS.value, Path(_KEY.value))))
        return
    if not _INPUT.value:
        raise InputError("give --input=PAIRS")
    if bool(_OUTPUTS.value) + models.MODEL.present + bool(_EXPERIMENT.value) > 1:
        raise InputError("give only one of --model, --outputs and --experiment")
    if bool(_EXPERIMENT.value) != bool(_OUTPUT.value):
        raise InputError("--experiment and --output=DIR go together; --outputs=FILE scores a file")
    test_set = pairs.read_test_set(_INPUT.value, _INPUT_FORMAT.value, _LABEL.value)
    sources, references = zip(
        *((p.source, p.target) for p in test_set[: _LIMIT.value]), strict=True
    )
    if _EXPERIMENT.value == "cpgn":
        sources, references = map(cpgn_experiments.natural, (sources, references))
    chosen = models.Models(_family())
    suite = Suite(sources, references, Analysis(models.tools), _WORDNET.value)
    scoring.add_measures(suite)
    if not _EXPERIMENT.value:
        _score(chosen, suite, len(test_set))
        return
    values = functools.cache(_training_values) if _RECORDS.value else None
    systems, seed = models.systems(_RUNS.value), chosen.options.seed
    place = bench.Bench(Path(_OUTPUT.value or ""), suite, systems, seed, _PER_INPUT.value, values)
    for text in place.run(_EXPERIMENTS[_EXPERIMENT.value], _PARTS.value):
        print(text, flush=True)


if __name__ == "__main__":
    cli.run(main)
