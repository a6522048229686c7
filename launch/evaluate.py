"""Scores a model or a file of outputs, runs a paper's experiments, or scores rating sheets.

evaluate --input=PAIRS (--model=... | --outputs=FILE) [--format=text|json]
evaluate --input=PAIRS --experiment=sowreap|cpgn --output=DIR [--runs=DIR]
evaluate --ratings=SHEET[,SHEET...] --key=FILE
"""

import functools
from pathlib import Path

from absl import flags

from cpgn_jax import experiments as cpgn_experiments
from cpgn_jax import scoring
from input_pipeline import pairs
from paracore.errors import InputError
from paracore.evaluation import bench, rating, summary
from paracore.evaluation.analysis import Analysis
from paracore.evaluation.scores import Score
from paracore.evaluation.suite import Outputs, Suite
from paracore.io import result_files
from paracore.runtime import files
from sowreap import Paraphraser, evaluation
from sowreap_cli import cli, model_flags, pair_flags, search_flags
from sowreap_jax import experiments as sowreap_experiments
from sowreap_jax import order_sources

_EXPERIMENTS = {"sowreap": sowreap_experiments.PARTS, "cpgn": cpgn_experiments.PARTS}

flags.adopt_module_key_flags(model_flags)
flags.adopt_module_key_flags(search_flags)
flags.adopt_module_key_flags(pair_flags)
flags.FLAGS.set_default("precision", "float32")  # A score should not depend on the processor.
_INPUT = flags.DEFINE_string("input", None, "A pair file of sources and references.")
_LABEL = flags.DEFINE_string("label", None, "In a table with labels, that of the paraphrases.")
_LIMIT = flags.DEFINE_integer("limit", None, "Use only the first so many pairs.", lower_bound=1)
_OUTPUTS = flags.DEFINE_string("outputs", None, "Outputs to score: a sentence a line, or .jsonl.")
_AGAINST = flags.DEFINE_string("against", None, "Other outputs, for a paired bootstrap.")
_METRICS = flags.DEFINE_list("metrics", None, "The metrics to report; by default all.")
_ORDERS = flags.DEFINE_enum("orders", "sow", order_sources.SOURCES, "Where word orders come from.")
_CONSTRAINTS = flags.DEFINE_list(
    "constraints", [], "Kinds to draw from each reference and ask for."
)
_DIVERSE = flags.DEFINE_bool("diverse", False, "Use Kumar et al.'s diverse decoding, a baseline.")
_EXPANDER = flags.DEFINE_string("expander", None, "A scpn_parses run, to make --model into SCPN.")
_WORDNET = flags.DEFINE_string("wordnet", None, "WordNet's folder, such as /usr/share/wordnet.")
_FORMAT = flags.DEFINE_enum("format", "text", ["text", "json"], "The report's format.")
_EXPERIMENT = flags.DEFINE_enum("experiment", None, list(_EXPERIMENTS), "The paper to follow.")
_PARTS = flags.DEFINE_list("parts", None, "The experiment's parts to run; by default all.")
_OUTPUT = flags.DEFINE_string("output", None, "The experiment's folder.")
_RUNS = flags.DEFINE_string("runs", None, "A folder of training runs, named after their configs.")
_SHIPPED = flags.DEFINE_bool("shipped", True, "Give the shipped models rows in the experiment.")
_RECORDS = flags.DEFINE_string("records", None, "Training records, for the plots' histograms.")
_PER_INPUT = flags.DEFINE_integer(
    "per_input", None, "Sample so many free constraints for each input.", lower_bound=1
)
_RATINGS = flags.DEFINE_list("ratings", None, "Filled-in rating sheets, one for each rater.")
_KEY = flags.DEFINE_string("key", None, "The key that was written with the sheet.")


def _score(paraphraser: Paraphraser, suite: Suite, total: int) -> None:
    def read(path: str) -> Outputs:
        return result_files.read_outputs(path, total, pair_flags.reading().encoding)[: _LIMIT.value]

    names, own = suite.checked(_METRICS.value), dict[str, Score]()
    others = read(_AGAINST.value) if _AGAINST.value else None
    if _OUTPUTS.value:
        outputs = read(_OUTPUTS.value)
    elif model_flags.MODEL.value == "copy":
        outputs = [[source] for source in suite.sources]
    elif model_flags.MODEL.value == "permuted":
        options = search_flags.options()
        outputs = order_sources.permuted_sources(_ORDERS.value, suite, options.num, options.seed)
    else:
        family = evaluation.one_family(_ORDERS.value, _CONSTRAINTS.value)
        system = evaluation.system(paraphraser, family, _EXPANDER.value)
        pipeline, options = (
            system.load("diverse" if _DIVERSE.value else "usual"),
            search_flags.options(),
        )
        outputs, scorers = evaluation.decode(
            pipeline, suite, options, _ORDERS.value, _CONSTRAINTS.value
        )
        if not _METRICS.value:
            own = {name: scorer() for name, scorer in scorers.items()}
    against = suite.scores(others, names) if others else None
    report = summary.of(outputs, suite.scores(outputs, names) | own, against)
    print(summary.FORMATS[_FORMAT.value](report))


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
    if bool(_OUTPUTS.value) + model_flags.MODEL.present + bool(_EXPERIMENT.value) > 1:
        raise InputError("give only one of --model, --outputs and --experiment")
    if bool(_EXPERIMENT.value) != bool(_OUTPUT.value):
        raise InputError("--experiment and --output=DIR go together; --outputs=FILE scores a file")
    if _DIVERSE.value and search_flags.options().top_k:
        raise InputError("give --diverse or --top_k, not both")
    test_set = pairs.read_test_set(_INPUT.value, pair_flags.reading(_LABEL.value))
    sources, references = zip(
        *((p.source, p.target) for p in test_set[: _LIMIT.value]), strict=True
    )
    if _EXPERIMENT.value == "cpgn":
        sources, references = map(cpgn_experiments.natural, (sources, references))
    model = "auto" if model_flags.MODEL.value in ("copy", "permuted") else model_flags.MODEL.value
    chosen = model_flags.load(model)
    suite = Suite(sources, references, Analysis(chosen.tools), _WORDNET.value)
    scoring.add_measures(suite)
    if not _EXPERIMENT.value:
        _score(chosen, suite, len(test_set))
        return
    values = functools.cache(_training_values) if _RECORDS.value else None
    systems, seed = (
        evaluation.systems(_RUNS.value, chosen.sow, chosen.tools, _SHIPPED.value),
        search_flags.options().seed,
    )
    folder = files.local_folder(_OUTPUT.value or "", "--output")
    place = bench.Bench(folder, suite, systems, seed, _PER_INPUT.value, values)
    for text in place.run(_EXPERIMENTS[_EXPERIMENT.value], _PARTS.value):
        print(text, flush=True)


if __name__ == "__main__":
    cli.run(main)
