"""The experiments of Goyal and Durrett (2020)."""

import random
from collections.abc import Callable
from typing import Any

from paracore.evaluation import plots, rating, reports
from paracore.evaluation.bench import Bench, Decoding, texts_of
from paracore.evaluation.suite import firsts
from paracore.text import lexical
from paracore.types import Options, Result
from sowreap_jax import order_sources

_NUM, _TOP_K = 10, 20  # The paper takes ten outputs, and decodes with top-k unless a row says not.
_BEAM = {"top_k": None, "beam": 10}
_MODELS = {"reap": "SOW-REAP", "reap_t5": "SOW-REAP, T5"}
# Each row of the main table has a system, its options, and the paper's figures for the columns.
_ROWS: dict[str, tuple[str, dict[str, Any], str]] = {
    "SCPN": ("scpn", {"top_k": None}, "21.3, 53.2, 30.3, 51.0, 40.6, 35.9, 63.4"),
    "transformer, top-k": (
        "transformer",
        {"decoding": "n_best"},
        "32.8, 63.1, 41.4, 63.3, 12.7, 50.7, 35.4",
    ),
    "transformer, beam": ("transformer", {"decoding": "n_best", **_BEAM}, ""),
    "diverse decoding": (
        "transformer",
        {"decoding": "diverse", "top_k": None},
        "24.8, 56.8, 33.2, 56.4, 21.3, 34.2, 58.1",
    ),
    "SOW-REAP, LSTM": ("reap_lstm", {}, "27.0, 57.9, 34.8, 57.5, 31.7, 46.2, 53.9"),
    "SOW-REAP": ("reap", {}, "30.9, 62.3, 40.2, 61.7, 15.9, 38.0, 57.9"),
    "SOW-REAP, beam": ("reap", _BEAM, ""),
    "SOW-REAP, T5": ("reap_t5", {}, ""),
}
_COLUMNS = {
    "oracle_bleu": "BLEU",
    "oracle_rouge1": "R-1",
    "oracle_rouge2": "R-2",
    "oracle_rougeL": "R-L",
    "rejected": "rejected %",
    "self_bleu": "self-BLEU",
    "self_wer": "self-WER",
    "under_two_outputs": "under two %",
}
_ABLATION = {
    "monotone": "10.59, 27.98",
    "random": "9.32, 27.10",
    "sow": "8.14, 30.02",
    "pseudo_gold": "7.79, 36.40",
}
_STRONGLY_REORDERED, _TAU_STEP = 0.6, 0.2
_EXAMPLES, _RATED_INPUTS, _RATED_OUTPUTS = 5, 100, 3


def _ten(
    bench: Bench,
    name: str,
    kind: str = "sow",
    decoding: Decoding = "usual",
    top_k: int | None = _TOP_K,
    beam: int | None = None,
) -> list[Result]:
    """Returns up to ten outputs per input. With a single order, they all come from one search."""
    asked = order_sources.requests_for(kind, bench.suite, _NUM, bench.seed)
    if kind not in ("sow", "random"):
        decoding = "n_best"
    options = Options(_NUM, nofilter=True, beam=beam, top_k=top_k)
    return order_sources.merged(bench.results(name, asked, options, decoding))


def main_table(bench: Bench) -> str:
    suite, table = bench.suite, reports.Table("Oracle quality and diversity of ten", _COLUMNS)
    copies = [[source] for source in suite.sources]
    table.add("copy", suite.scores(copies, list(_COLUMNS)), "18.4, 54.4, 27.2, 49.2, 0")
    for row, (name, changes, paper) in _ROWS.items():
        if bench.has(name):
            outputs = texts_of(_ten(bench, name, **changes))
            table.add(row, suite.scores(outputs, list(_COLUMNS)), paper)
    for plain, ordered in (
        ("transformer, top-k", "SOW-REAP"),
        ("transformer, beam", "SOW-REAP, beam"),
    ):
        table.claim("self_bleu", plain, ordered)
        table.claim("self_wer", ordered, plain)
    table.claim("rejected", "diverse decoding", "SOW-REAP")
    return table.write(bench.folder / "main")


def order_ablation(bench: Bench) -> str:
    columns = {"oracle_perplexity": "perplexity", "oracle_bleu": "BLEU"}
    suite, table = bench.suite, reports.Table("Oracle scores by the source of orders", columns)
    for kind in ("monotone", "random", "pseudo_gold"):
        outputs = order_sources.permuted_sources(kind, suite, _NUM, bench.seed)
        table.add(f"no model, {kind.replace('_', '-')}", suite.scores(outputs, ["oracle_bleu"]))
    for name in filter(bench.has, _MODELS):
        rows = {kind: f"{_MODELS[name]}, {kind.replace('_', '-')}" for kind in _ABLATION}
        for kind, paper in _ABLATION.items():
            results, model = _ten(bench, name, kind), bench.systems[name].load("usual").model
            scores = suite.scores(texts_of(results), ["oracle_bleu"])
            scores["oracle_perplexity"] = order_sources.oracle_perplexity(model, suite, results)
            table.add(rows[kind], scores, paper if name == "reap" else "")
        for better, worse in (("sow", "monotone"), ("sow", "random"), ("pseudo_gold", "sow")):
            table.claim("oracle_bleu", rows[better], rows[worse])
            table.claim("oracle_perplexity", rows[worse], rows[better])
    return table.write(bench.folder / "orders")


def _following(bench: Bench) -> str:
    """Tabulates how well one output takes the order of `follow`, on strongly reordered pairs."""
    suite, columns = bench.suite, {"order_tau": "tau", "bleu": "BLEU"}
    pairs = list(zip(suite.sources, suite.references, strict=True))
    taus = (lexical.shared_word_tau(*map(lexical.bare_words, pair)) for pair in pairs)
    chosen = suite.subset([tau < _STRONGLY_REORDERED for tau in taus])
    if not chosen.sources:
        return ""
    table = reports.Table(f"Following the order of {len(chosen.sources)} references", columns)
    table.add("copy", chosen.scores([[source] for source in chosen.sources], list(columns)))
    permuted = order_sources.permuted_sources("reference", chosen, 1, bench.seed)
    table.add("no model", chosen.scores(permuted, list(columns)))
    asked = order_sources.requests_for("reference", chosen, 1, bench.seed)
    for name in filter(bench.has, _MODELS):
        outputs = texts_of(bench.results(name, asked, Options(1, nofilter=True)))
        table.add(_MODELS[name], chosen.scores(outputs, list(columns)))
    return table.write(bench.folder / "following")


def compliance(bench: Bench) -> str:
    suite = bench.suite

    def taus(texts: list[str]) -> list[float]:
        """Returns each text's Kendall's tau with its source. A missing output counts as a copy."""
        pairs = ((s, text or s) for s, text in zip(suite.sources, texts, strict=True))
        return [lexical.kendall_tau(range(len(o)), o) for o in suite.analysis.orders(pairs)]

    wanted = [round(round(tau / _TAU_STEP) * _TAU_STEP, 1) for tau in taus(list(suite.references))]
    series = {
        f"{_MODELS[name]}, {kind.replace('_', '-')}": plots.means_by(
            zip(wanted, taus(firsts(texts_of(_ten(bench, name, kind)))), strict=True),
            fewest=1 + len(wanted) // 100,
        )
        for name in filter(bench.has, _MODELS)
        for kind in ("monotone", "pseudo_gold")
    }
    labels = "tau of source and reference", "tau of source and output"
    diagonal = [(min(wanted), min(wanted)), (1, 1)]
    return (
        plots.plot(bench.folder / "compliance", series, labels, diagonal) + "\n" + _following(bench)
    )


def rule_examples(bench: Bench) -> str:
    """Writes the best output made by several rules, for each of the first inputs that have one."""
    name = next(filter(bench.has, reversed(_MODELS)), None)
    results = _ten(bench, name) if name else []
    chained = ((r, [p for p in r.paraphrases if len(p.rules) > 1]) for r in results)
    examples = [
        "\n    ".join(["", result.source, *(f"  {rule}" for rule in found[0].rules), found[0].text])
        for result, found in chained
        if found
    ]
    text = "\n".join(["## Rule sequences", *examples[:_EXAMPLES], ""])
    return reports.write_markdown(bench.folder / "rules", text)


def rating_sheet(bench: Bench) -> str:
    """Writes the paper's sheet: three unrejected outputs per system for each of 100 inputs."""
    rng, sources, samples = random.Random(bench.seed), bench.suite.sources, []
    chosen = rng.sample(range(len(sources)), min(_RATED_INPUTS, len(sources)))
    for row, (name, changes, _) in _ROWS.items():
        if bench.has(name):
            kept = bench.suite.survivors(texts_of(_ten(bench, name, **changes)))
            samples += [
                rating.Sample(row, sources[number], text)
                for number in chosen
                for text in rng.sample(kept[number], min(_RATED_OUTPUTS, len(kept[number])))
            ]
    return rating.write_sheet(bench.folder, samples, bench.seed)


PARTS: dict[str, Callable[[Bench], str]] = {
    "main": main_table,
    "orders": order_ablation,
    "compliance": compliance,
    "rules": rule_examples,
    "rating": rating_sheet,
}
