"""Both papers' experiments, with stand-ins for the trained models."""

import json
import re
import types

import pytest

from cpgn_jax import experiments as cpgn
from cpgn_jax import free_constraints, scoring
from cpgn_jax.baselines import naive
from paracore.errors import InputError
from paracore.evaluation.bench import Bench, System
from paracore.runtime import trace_cache
from paracore.syntax import orders
from paracore.text.patterns import Pattern, words_in
from paracore.text.style import Sentence
from paracore.types import Options, Paraphrase, Request, Result
from sowreap_jax import experiments as sowreap
from sowreap_jax import order_sources

PAIRS = [
    (
        "Because it rained, the old guests left the hotel.",
        "The guests left the inn because it rained.",
    ),
    ("On Monday the big cat sat on the mat.", "The large cat sat on the mat on Monday."),
] * 4


class Obedient:
    """Rearranges the source as it is told, and meets constraints naively."""

    def __init__(self):
        self.requests = 0
        self.model = types.SimpleNamespace(subword_log_probs=lambda asked: [[-1.0]] * len(asked))

    def run(self, asked, options):
        self.requests += len(asked)
        return [Result(id=r.id, source=r.text, paraphrases=[self.answer(r)] * 2) for r in asked]

    def answer(self, request):
        words = Sentence.of(request.text).words
        order = list(request.order or orders.identity(len(words)))
        text = " ".join(orders.rearranged(words, order)) if request.order else request.text
        values = {
            name: list(map(Pattern.read, getattr(request, name) or ()))
            for name in ("include", "exclude")
        }
        text = naive.edited(
            text, values | ({"length": request.length} if request.length else {}), ["so"], 0
        )
        return Paraphrase(
            text=text, score=0, similarity=1, quality=1, order=order, rules=["X Y -> Y X"] * 2
        )


@pytest.fixture
def run(make_suite, tmp_path):
    model = Obedient()

    def run(parts, names):
        suite = make_suite(*zip(*PAIRS, strict=True))
        scoring.add_measures(suite)
        systems = {name: System(name, lambda decoding: model) for name in names}
        return "\n".join(
            Bench(tmp_path, suite, systems, per_input=2).run(parts, None)
        ), model.requests

    return run


def test_sow_reaps_experiments_are_written_and_decoded_once(run, tmp_path, caplog):
    text, decoded = run(sowreap.PARTS, ["reap_t5", "reap", "transformer"])
    assert "--runs has no scpn" in caplog.text
    rows = json.loads((tmp_path / "main.json").read_text())["rows"]
    assert len(rows) == 7 and rows["copy"]["oracle_bleu"] == rows["SOW-REAP"]["oracle_bleu"]
    assert re.search(r"BLEU: SOW-REAP, pseudo-gold > SOW-REAP, sow .* holds", text)
    assert re.search(r"BLEU: SOW-REAP, sow > SOW-REAP, monotone .* not shown", text)
    series = json.loads((tmp_path / "compliance.json").read_text())["series"]
    assert all(abs(x - y) < 0.15 for x, y in series["SOW-REAP, pseudo-gold"])
    assert (tmp_path / "compliance.png").read_bytes().startswith(b"\x89PNG")
    assert "X Y -> Y X" in text and "the paper, on other data" in text
    assert run(sowreap.PARTS, ["reap_t5", "reap", "transformer"]) == (text, decoded)


@pytest.mark.parametrize("names", [["reap"], []])
def test_sow_reaps_experiments_need_no_shipped_model(run, names):
    text, _ = run(sowreap.PARTS, names)
    assert "T5" not in text and ("X Y -> Y X" in text) == bool(names)


def test_sow_reap_is_decoded_as_the_baseline_that_it_is_compared_with(make_suite, tmp_path):
    searches = {"reap": set(), "transformer": set()}

    def system(name):
        def noting(asked, options):
            searches[name].add((options.top_k, options.beam))
            return Obedient().run(asked, options)

        return System(name, lambda decoding: types.SimpleNamespace(run=noting))

    suite = make_suite(*zip(*PAIRS, strict=True))
    sowreap.main_table(Bench(tmp_path, suite, {name: system(name) for name in searches}))
    assert searches["reap"] == {(20, None), (None, 10)} < searches["transformer"]


def test_the_baseline_with_no_model_permutes_the_sources_own_words(make_suite):
    sources = ["On Monday the well-known cat didn't eat.", "on monday the cat did n't eat ."]
    suite = make_suite(sources, ["The well-known cat didn't eat on Monday."] * 2)
    assert order_sources.permuted_sources("monotone", suite, 1, 0) == [[s] for s in sources]
    assert order_sources.permuted_sources("reference", suite, 1, 0) == [
        ["the well-known cat didn't eat On Monday."],
        ["the cat did n't eat on monday ."],
    ]
    with pytest.raises(InputError, match="needs one of the orders monotone"):
        order_sources.permuted_sources("sow", suite, 1, 0)


def test_new_code_is_decoded_afresh(make_suite, tmp_path, monkeypatch):
    model, asked = Obedient(), [Request("It rained.")]
    place = Bench(tmp_path, make_suite(["a"], ["b"]), {"m": System("m", lambda decoding: model)})
    for code in (b"old", b"old", b"new"):
        monkeypatch.setattr(trace_cache, "code_digest", lambda code=code: code)
        place.results("m", asked, Options())
    assert model.requests == 2


def test_a_text_too_long_to_parse_is_refused_and_not_cut(make_suite):
    with pytest.raises(InputError, match="has 121 tokens"):
        make_suite(["a"], ["b"]).scores([["word " * 121]], ["ted"])


def test_cpgns_tables_tell_the_constraints_that_a_system_meets_from_those_it_ignores(run, tmp_path):
    run(cpgn.PARTS, ["cpgn_t5", "unconstrained", "lenemb"])
    reference, free, served = (
        json.loads((tmp_path / f"{name}.json").read_text())
        for name in ("reference", "free", "served")
    )
    for kind in ("length", "include", "exclude"):
        for row in (f"T5, {kind}", f"Naive, {kind}", f"Baseline + Naive, {kind}"):
            assert reference["rows"][row][f"{kind}_error"] == 0
        assert (
            free["rows"][f"T5, {kind}"][kind] == 0 and served["rows"][f"T5, {kind}"]["met"] == 100
        )
    verdicts = {claim["claim"].split(", ")[-1]: claim["verdict"] for claim in reference["claims"]}
    assert (verdicts["include"], verdicts["top2"]) == ("holds", "not shown")
    assert free["rows"]["T5, top2"]["top2"] > 0
    assert reference["rows"]["T5, none"]["unanswered"] == 0
    assert {path.stem for path in tmp_path.glob("*.png")} == {"length", "similarity", "tags"}


def test_cpgns_experiments_join_tokenised_text_and_leave_the_rest():
    texts = ["they did n't go , sadly .", "She said “no”."]
    assert cpgn.natural(texts) == ("they didn't go, sadly.", texts[1])


def test_the_whole_free_sweep_is_the_papers(make_suite):
    suite = make_suite(*zip(PAIRS[0], strict=True))
    assert [v["length"] for _, v in free_constraints.sweep(["length"], suite, [], None, 0)] == list(
        range(5, 41)
    )
    for source, values in free_constraints.sweep(["include"], suite, [], None, 0):
        assert not set(values["include"][0].words) & set(words_in(source.lower()))


def test_random_orders_keep_phrases_whole(make_suite):
    suite = make_suite(["The old cat ate my lunch."], ["x"])
    asked = order_sources.requests_for("random", suite, 10, seed=1)
    assert len({request.order for request in asked}) > 5
    assert all(max(r.order[:3]) - min(r.order[:3]) == 2 for r in asked)


@pytest.mark.parametrize("pattern", ["a * b *", "* a b * c $", "a b c d e $", "a * b $"])
def test_the_naive_baseline_keeps_a_patterns_order_and_anchors(pattern):
    for seed in range(20):
        output = naive.edited("x " * (1 + seed % 7), {"include": [Pattern.read(pattern)]}, [], seed)
        assert Pattern.read(pattern).matches(words_in(output))
