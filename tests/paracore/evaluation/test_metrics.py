"""Each metric against values worked out on paper, or another library's."""

import math

import numpy as np
import pytest
import sacrebleu

from cpgn_jax import scoring
from paracore.errors import InputError
from paracore.evaluation import overlap, rating, wordnet
from paracore.evaluation.bleu import Bleu
from paracore.evaluation.scores import mean_of, paired_bootstrap
from paracore.syntax.templates import read_template

SOURCES = ["Because it rained, the old guests left the hotel.", "The cat sat on the mat today."]
REFERENCES = ["The elderly guests left the hotel since it rained.", "Today a cat lay on the mat."]


def values(suite, outputs, *names):
    return [score.value for score in suite.scores(outputs, names).values()]


def test_bleu_and_ibleu_equal_sacrebleus(make_suite):
    outputs = ["The guests left the hotel as it rained.", "A cat sat on the mat today."]
    ours, theirs = (
        sacrebleu.corpus_bleu(outputs, [own], lowercase=True).score for own in (REFERENCES, SOURCES)
    )
    found = values(make_suite(SOURCES, REFERENCES), [[o] for o in outputs], "bleu", "ibleu")
    assert found == pytest.approx([ours, 0.8 * ours - 0.2 * theirs])
    assert "tok:none" in Bleu(["so , he did n't go ."]).corpus(["a"], ["a"]).signature


def test_rouge_and_its_inflated_form():
    found = overlap.rouges("dogs chase red cats", "cat chased red dog")
    assert found == pytest.approx(
        {"rouge1": 1, "rouge2": 1 / 3, "rougeL": 0.5, "rougeL_inflated": 0.5612}, abs=1e-4
    )


@pytest.fixture
def synonyms(tmp_path):
    for name in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"data.{name}").write_text("  1 Licence\n")
        (tmp_path / f"{name}.exc").write_text("")
    (tmp_path / "data.adj").write_text("001 00 a 03 big(a) 0 vast 1 very_large 0 000 | gloss\n")
    (tmp_path / "data.verb").write_text("002 00 v 03 run 0 dash 0 Zoom 0 000 | gloss\n")
    (tmp_path / "verb.exc").write_text("ran run\n")
    return wordnet.read_synonyms(str(tmp_path))


def test_meteor_matches_stems_and_wordnets_synonyms(synonyms):
    pair = "big dogs ran home", "vast dog ran home"
    assert overlap.Meteor(synonyms)(*pair) == pytest.approx(1 - 0.5 * (1 / 4) ** 3)
    plain = overlap.Meteor(wordnet.read_synonyms(None))
    assert plain(*pair) == pytest.approx(0.75 * (1 - 0.5 * (1 / 3) ** 3))
    assert "synonyms:none" in plain.signature


def test_meteor_looks_up_a_words_base_forms(synonyms):
    assert overlap.Meteor(synonyms)("dogs ran", "dogs dash") == pytest.approx(1 - 0.5 / 2**3)
    assert synonyms.of_base_forms("vaster") == {"big", "vast"}
    assert synonyms.of_base_forms("dasher") == set()  # Only an adjective has that ending.
    assert synonyms.of("run") == {"dash", "zoom"} and not synonyms.of("ran")


@pytest.mark.parametrize(
    ("other", "distance"),
    [
        ("(S(S(NP(DT)(NN)))(VP(VBD)))", 0),
        ("(S(NP(NN))(VP(VBZ)))", 2),
        ("(SQ(NP(DT)(NN))(VP(VBD)))", 1),
        ("(S(VP(VBD))(NP(DT)(NN)))", 4),
    ],
)
def test_tree_distance_overlooks_the_label_s(other, distance):
    tree = read_template("(S(NP(DT)(NN))(VP(VBD)))")
    assert overlap.tree_distance(tree, read_template(other)) == distance


def test_the_oracle_picks_the_best_and_references_score_perfectly(make_suite):
    suite = make_suite(SOURCES, REFERENCES)
    scoring.add_measures(suite)
    copied = suite.scores([[s, r] for s, r in zip(SOURCES, REFERENCES, strict=True)])
    for name in ("bleu", "rouge1", "rouge2", "rougeL", "gsm", "bertscore"):
        assert copied[name].value < 99 < copied[f"oracle_{name}"].value
    assert copied["input_bleu"].value == pytest.approx(100) and copied["order_tau"].value < 0.5
    assert [copied[f"{n}_error"].value for n in ("include", "exclude")] == [100, 100]
    assert all(score.signature for score in copied.values())
    perfect = suite.scores([[reference] for reference in REFERENCES])
    errors = [perfect[name].value for name in perfect if name.endswith("_error") or name == "ted"]
    assert errors == pytest.approx([0] * 8, abs=0.1) and perfect["order_tau"].value == 1


def test_diversity_counts_only_what_survives_rejection(make_suite):
    twins = ["The cat sat on the mat today.", "The cat lay on the mat today."]
    outputs = [["Quarterly taxes"], [*twins, "Hydrogen is light"]]
    names = "rejected", "self_wer", "self_bleu", "under_two_outputs"
    bleu = sacrebleu.sentence_bleu(twins[0], twins[1:], lowercase=True).score
    assert values(make_suite(SOURCES, REFERENCES), outputs, *names) == pytest.approx(
        [50, 100 / 8, bleu, 50]
    )


def test_an_input_with_no_output_counts_against_the_system(make_suite):
    suite = make_suite(SOURCES, REFERENCES)
    scoring.add_measures(suite)
    outputs = [REFERENCES[:1], []]
    halved = "rouge1", "oracle_bertscore", "gsm", "rejected", "length_error", "exclude_error"
    assert values(suite, outputs, *halved) == pytest.approx([50] * 6, abs=0.01)
    bleu, ted, tau = values(suite, outputs, "bleu", "ted", "order_tau")
    assert bleu == pytest.approx(100 * math.exp(1 - 18 / 10)) and ted > 4 and tau == 0


def test_the_bootstrap_interval_is_that_of_a_paired_mean():
    rng = np.random.default_rng(0)
    base, gaps = rng.normal(0, 50, 400), rng.normal(0.3, 1, 400)
    a, b = (mean_of(own, "", 1) for own in (base + gaps, base))
    test = paired_bootstrap(a, b)
    assert test["high"] - test["low"] == pytest.approx(2 * 1.96 * gaps.std() / 20, rel=0.1)
    assert test["p"] < 0.01 and paired_bootstrap(a, a)["p"] == 1


def test_a_sheet_is_blind_keeps_formulas_as_text_and_is_scored(tmp_path):
    samples = [
        rating.Sample(system, "=1+1", f"@text {n}")
        for n in range(4)
        for system in ("ours", "other")
    ]
    rating.write_sheet(tmp_path, samples, seed=0)
    [sheet], [key] = tmp_path.glob("sheet-*"), tmp_path.glob("key-*")
    header, *rows = sheet.read_text().splitlines()
    assert "ours" not in sheet.read_text() and all(",'=1+1,'@text" in row for row in rows)
    assert [row[-2] for row in rows] != list("00112233")
    is_ours = [f'{row.split(",")[0]}": "ours"' in key.read_text() for row in rows]
    filled = [row + ("2" if ours else "0") for row, ours in zip(rows, is_ours, strict=True)]
    sheet.write_text("\n".join([header, *filled]))
    (tmp_path / "b.csv").write_text(
        "\n".join(["item;rating", rows[is_ours.index(True)].split(",")[0] + ";1"])
    )
    rating.write_sheet(tmp_path, samples, seed=0)  # It must not wipe the ratings.
    report = rating.score_sheets([sheet, tmp_path / "b.csv"], key)
    assert list(report["systems"]["ours"].values()) == [5, 3, 80, 20, 0]
    assert report["systems"]["other"]["rated_0"] == 100 and report["agreement"] == 0
    sheet.write_text("\n".join([header, rows[0] + "3"]))
    with pytest.raises(InputError, match="line 2: the rating '3'"):
        rating.score_sheets([sheet], key)
