"""The experiments of Dehghani et al., and a table of how often hard controls get an answer."""

import collections
import functools
import random
from collections.abc import Callable, Iterator, Sequence

from cpgn_jax import free_constraints, scoring
from cpgn_jax.baselines import naive
from cpgn_jax.constraints import Values
from cpgn_jax.paraphraser import stored_catalogue
from paracore.evaluation import plots, rating, reports
from paracore.evaluation.bench import Bench, texts_of
from paracore.evaluation.scores import Score, mean_of
from paracore.evaluation.suite import firsts
from paracore.text.patterns import words_in
from paracore.text.style import Sentence, is_pretokenized
from paracore.types import Options

Asked = Sequence[tuple[str, Values]]

_ALONE = Options(1, nofilter=True, nohard=True, beam=6)  # All requests get one beam width.
_MODELS = {"cpgn": "LSTM", "cpgn_helped": "helped LSTM", "cpgn_t5": "T5"}
_ERRORS = {
    "length": "length_error",
    "top2": "ted",
    "tree": "ted",
    "similarity": "similarity_error",
    "include": "include_error",
    "exclude": "exclude_error",
}
_COLUMNS = {
    "bleu": "BLEU",
    "bertscore": "BERTScore",
    "length_error": "length",
    "ted": "TED",
    "similarity_error": "sim.",
    "include_error": "incl.",
    "exclude_error": "excl.",
    "meteor": "METEOR",
    "rougeL": "R-L",
    "gsm": "GSM",
    "exclude_pattern_error": "excl., whole pattern",
}
_UNANSWERED = {"unanswered": "no output %"}
# The paper's figures for the first seven columns.
_COMBINATIONS = {
    "": "30.0, 92.2, 22.2, 12.1, 4.8, 72.9, 52.0",
    "length": "31.6, 92.7, 0.0, 11.4, 3.3, 66.3, 49.9",
    "top2": "30.7, 92.7, 18.7, 10.8, 4.7, 60.0, 48.6",
    "tree": "52.9, 95.5, 1.7, 2.5, 3.8, 38.8, 33.4",
    "similarity": "31.0, 93.2, 20.4, 11.5, 3.2, 64.2, 48.9",
    "include": "44.7, 94.8, 15.5, 9.3, 3.2, 7.4, 35.2",
    "exclude": "34.7, 93.1, 18.0, 10.8, 4.4, 61.5, 41.2",
    "length similarity": "31.9, 93.9, 0.0, 11.1, 2.6, 62.5, 46.8",
    "length top2": "33.0, 93.2, 0.0, 8.3, 2.6, 57.1, 42.9",
    "length include": "46.6, 95.2, 0.0, 8.7, 3.8, 14.0, 34.8",
    "similarity include": "45.6, 95.1, 13.0, 8.8, 4.0, 21.8, 33.5",
    "length top2 similarity include exclude": "47.2, 94.8, 2.7, 8.8, 3.8, 11.3, 26.6",
}
_BASELINES = {
    "no constraint": ("unconstrained", "", _COMBINATIONS[""]),
    "LenEmb": ("lenemb", "length", "26.2, 91.0, 12.2"),
    "LRPE": ("lrpe", "length", "29.4, 91.6, 10.7"),
    "SCPN": ("scpn", "top2", "25.9, 92.1; TED 10.9"),
}
_NAIVE = {  # The paper's figures for edits of the source and of the unconstrained model's output.
    "length": ("23.2, 90.5", ""),
    "include": ("22.1, 90.4", "25.8, 91.1"),
    "exclude": ("19.8, 90.1", "21.7, 90.8"),
}
_FREE = ("0.1", "1.2", "8.3", "20.9", "30.9", "0.4, 8.6", "0.1, 20.9", "0.8, 1.9", "11.2, 18.6")
_SERVED = ("length", "include", "exclude", "length include exclude", "protect", "top2")
_RATED, _RATED_TEMPLATES = 25, 5


def natural(texts: Sequence[str]) -> tuple[str, ...]:
    """Detokenises any tokenised texts, as the models count and match whole words like `didn't`."""
    return tuple(Sentence.of(text).text if is_pretokenized(text) else text for text in texts)


@functools.cache
def _commonest_templates() -> list[str]:
    return list(stored_catalogue()["shares"])


def _unanswered(texts: Sequence[str]) -> dict[str, Score]:
    return {"unanswered": mean_of((not text for text in texts), "outputs:first")}


def _row(model: str, kinds: Sequence[str]) -> str:
    return f"{_MODELS[model]}, {'all five' if len(kinds) == 5 else ' + '.join(kinds) or 'none'}"


def _from_references(bench: Bench, kinds: Sequence[str]) -> Asked:
    drawn = scoring.only(kinds, scoring.from_references(bench.suite))
    return list(zip(bench.suite.sources, drawn, strict=True))


def _written(bench: Bench, name: str, asked: Asked, options: Options = _ALONE) -> list[str]:
    requests = [scoring.as_request(*both) for both in asked]
    return firsts(texts_of(bench.results(name, requests, options)))


def _reference_rows(bench: Bench) -> Iterator[tuple[str, Sequence[str], str]]:
    """Yields each row's name, its outputs and the paper's figures."""
    sources = bench.suite.sources
    yield "copy", sources, ""
    for row, (name, kinds, paper) in _BASELINES.items():
        if bench.has(name):
            yield row, _written(bench, name, _from_references(bench, kinds.split())), paper
    starts = {"Naive": sources}
    if bench.has("unconstrained"):
        starts["Baseline + Naive"] = _written(bench, "unconstrained", _from_references(bench, ()))
    stock = [word for source in sources for word in source.split()]
    for kind, figures in _NAIVE.items():
        for (row, texts), paper in zip(starts.items(), figures, strict=False):
            asked = zip(texts, _from_references(bench, [kind]), strict=True)
            edits = [
                naive.edited(t, v, stock, bench.seed + n) for n, (t, (_, v)) in enumerate(asked)
            ]
            yield f"{row}, {kind}", edits, paper
    for name in filter(bench.has, _MODELS):
        for kinds, paper in _COMBINATIONS.items():
            outputs = _written(bench, name, _from_references(bench, kinds.split()))
            yield _row(name, kinds.split()), outputs, paper if name == "cpgn" else ""


def reference_table(bench: Bench) -> str:
    title = "Constraints from the reference, neither enforced nor filtered"
    table = reports.Table(title, _COLUMNS | _UNANSWERED)
    for row, texts, paper in _reference_rows(bench):
        scores = bench.suite.scores([[t] if t else [] for t in texts], list(_COLUMNS))
        table.add(row, scores | _unanswered(texts), paper)
    for name in _MODELS:
        for kind, error in _ERRORS.items():
            table.claim(error, _row(name, ()), _row(name, [kind]))
    return table.write(bench.folder / "reference")


def served_table(bench: Bench) -> str:
    """Writes the table of what users get, with the hard controls enforced and the judge on."""
    columns = {"answered": "answered %", "met": "met, % of answers", "served": "met, % of requests"}
    table = reports.Table("Constraints from the reference, enforced and filtered", columns)
    for name, kinds in ((n, k.split()) for n in filter(bench.has, _MODELS) for k in _SERVED):
        asked = [both for both in _from_references(bench, kinds) if both[1]]
        if not asked:
            continue
        texts, (sources, values) = (
            _written(bench, name, asked, Options(1)),
            zip(*asked, strict=True),
        )
        pairs = list(zip(sources, texts, strict=True))
        if kinds == ["top2"]:  # The trees are compared exactly, since TED overlooks the label S.
            trees = bench.suite.analysis.trees(texts)
            met = [tree.top(2) == own["top2"] for tree, own in zip(trees, values, strict=True)]
        else:
            errors = (scoring.errors(kind, bench.suite.analysis, pairs, values) for kind in kinds)
            met = [not any(own) for own in zip(*errors, strict=True)]
        shares = map(bool, texts), (m if t else None for m, t in zip(met, texts, strict=True)), met
        table.add(
            _row(name, kinds),
            {c: mean_of(s, "hard:yes|filter:yes") for c, s in zip(columns, shares, strict=True)},
        )
    return table.write(bench.folder / "served")


def _swept(bench: Bench, name: str, kinds: Sequence[str]) -> tuple[Asked, list[str]]:
    templates = _commonest_templates()
    asked = free_constraints.sweep(kinds, bench.suite, templates, bench.per_input, bench.seed)
    return asked, _written(bench, name, asked) if asked else []


def free_table(bench: Bench) -> str:
    columns = {kind: kind for (kind, *others) in free_constraints.SWEEPS if not others}
    title = "Errors under free constraints, neither enforced nor filtered"
    table = reports.Table(title, columns | _UNANSWERED)
    for name in filter(bench.has, _MODELS):
        for kinds, paper in zip(free_constraints.SWEEPS, _FREE, strict=True):
            asked, texts = _swept(bench, name, kinds)
            if asked:
                sources, values = zip(*asked, strict=True)
                pairs = list(zip(sources, texts, strict=True))
                scores = {k: scoring.error_score(k, bench.suite, pairs, values) for k in kinds}
                table.add(_row(name, kinds), scores | _unanswered(texts), paper)
    return table.write(bench.folder / "free")


def _ratio_plot(bench: Bench, kind: str, systems: dict[str, str]) -> str:
    suite, series = bench.suite, {}

    def measured(pairs: Sequence[tuple[str, str]]) -> Sequence[float]:
        if kind == "length":
            return [len(text.split()) for _, text in pairs]
        return suite.analysis.bertscores(pairs)

    for name in filter(bench.has, systems):
        asked, texts = _swept(bench, name, [kind])
        got = measured([(source, text) for (source, _), text in zip(asked, texts, strict=True)])
        ratios = ((v[kind], value / v[kind]) for (_, v), value in zip(asked, got, strict=True))
        series[systems[name]] = plots.means_by(ratios)
    histogram: tuple[str, Sequence[float]]
    if bench.training_values:
        histogram = "training pairs", bench.training_values()[kind]
    else:
        histogram = "test pairs", measured(list(zip(suite.sources, suite.references, strict=True)))
    ideal = [(x, 1.0) for points in series.values() for x, _ in points]
    labels = f"requested {kind}", "obtained over requested"
    return plots.plot(bench.folder / kind, series, labels, sorted(set(ideal)), histogram)


def _tag_plot(bench: Bench) -> str:
    """Plots how often a required word is written, by its tag in the reference."""
    asked, series = _from_references(bench, ["include"]), {}
    parses = bench.suite.analysis.parses(bench.suite.references)
    for name in filter(bench.has, _MODELS):
        found = []
        for (_, values), parse, text in zip(
            asked, parses, _written(bench, name, asked), strict=True
        ):
            tags = dict(zip(parse.words, parse.tags, strict=True))
            written = {word.lower() for word in words_in(text)}
            required = (word for pattern in values.get("include", ()) for word in pattern.words)
            tagged = (word for word in required if word in tags)
            found += [(tags[w][:2], 100.0 if w.lower() in written else 0.0) for w in tagged]
        series[_MODELS[name]] = plots.means_by(found, fewest=1 + len(found) // 40)
    return plots.plot(bench.folder / "tags", series, ("tag", "required words written, %"))


def pictures(bench: Bench) -> str:
    length = _ratio_plot(bench, "length", _MODELS | {"lenemb": "LenEmb", "lrpe": "LRPE"})
    return "\n".join([length, _ratio_plot(bench, "similarity", _MODELS), _tag_plot(bench)])


def _is_moderate(source: str, values: Values) -> bool:
    """Tells whether a user might make this request, since the paper rates only such requests."""
    words, commonest = len(source.split()), _commonest_templates()[:_RATED_TEMPLATES]
    return (
        abs(values.get("length", words) - words) <= 0.2 * words
        and 0.8 <= values.get("similarity", 0.8) <= 0.95
        and str(values.get("top2", commonest[0])) in commonest
    )


def rating_sheet(bench: Bench) -> str:
    rng, groups = random.Random(bench.seed), collections.defaultdict(list)
    for name in filter(bench.has, _MODELS):
        plain = _from_references(bench, ())
        swept = {k: _swept(bench, name, k) for k in free_constraints.SWEEPS if len(k) == 1}
        for kinds, (asked, texts) in ({(): (plain, _written(bench, name, plain))} | swept).items():
            for (source, values), text in zip(asked, texts, strict=True):
                if _is_moderate(source, values):
                    groups[name, kinds].append(rating.Sample(_row(name, kinds), source, text))
    samples = [s for own in groups.values() for s in rng.sample(own, min(_RATED, len(own)))]
    return rating.write_sheet(bench.folder, samples, bench.seed)


PARTS: dict[str, Callable[[Bench], str]] = {
    "reference": reference_table,
    "served": served_table,
    "free": free_table,
    "plots": pictures,
    "rating": rating_sheet,
}
