import json

import numpy as np
import pytest

from configs import judge as judge_config
from input_pipeline import corruptions, labels
from input_pipeline.judge_task import JudgeTask, area_under_roc, fit_calibration
from input_pipeline.labels import Labelled
from paracore.errors import InputError
from paracore.judging.judge import Judge


def test_labels_are_read_by_name_as_natural_text(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text(
        "My labels\n\nLabel;id;Sentence1;Sentence2;Correction\n"
        "1;a;We left , sadly .;Sadly , we left .;\nMeaning;b;We left.;We came.;We went.\n"
    )
    assert list(labels.read_labels(path)) == [
        Labelled("We left, sadly.", "Sadly, we left.", "good"),
        Labelled("We left.", "We came.", "meaning", "We went."),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("source\toutput\nWe left.\tWe went.\n", "needs a header"),
        ("source\toutput\tlabel\nWe left.\tWe went.\tfine\n", "line 2: the label must be"),
        ("source\toutput\tlabel\nWe left.\t\tgood\n", "line 2: a side is empty"),
    ],
)
def test_a_bad_table_of_labels_is_explained(tmp_path, content, message):
    (tmp_path / "labels.tsv").write_text(content)
    with pytest.raises(InputError, match=message):
        list(labels.read_labels(tmp_path / "labels.tsv"))


@pytest.mark.parametrize(
    ("label", "written", "grade", "goodness"),
    [
        ("good", "4", 4, 1),
        ("good", "0", 0, 1 / 3),
        ("clumsy", " 3 ", 3, 1 / 2),
        ("meaning", "0", 0, 0),
        ("good", "", None, 1),
        ("grammar", "", None, 0),
        ("1.0", "2.0", 2, 2 / 3),
        ("0,0", "1,00", 1, 1 / 6),
    ],
)
def test_a_grade_counts_double_beside_its_label(tmp_path, label, written, grade, goodness):
    path = tmp_path / "labels.csv"
    path.write_text(f"source;output;Grade;label\nWe left.;We went.;{written};{label}\n")
    [pair] = labels.read_labels(path)
    assert pair.grade == grade and pair.goodness == pytest.approx(goodness)


def test_a_row_may_end_before_its_grade(tmp_path):
    path = tmp_path / "labels.tsv"
    rows = ["source\toutput\tlabel\tcorrection\tgrade", "Go.\tLeave.\tgood", "Go.\tOg.\t0\t\t1"]
    path.write_text("\n".join(rows))
    assert [pair.grade for pair in labels.read_labels(path)] == [None, 1]


@pytest.mark.parametrize("grade", ["5", "-1", "2.5", "40", "4/4", "good", "NaN", "#DIV/0!"])
def test_a_bad_grade_is_named_with_its_line(tmp_path, grade):
    path = tmp_path / "labels.tsv"
    path.write_text(f"source\toutput\tlabel\tgrade\nGo.\tLeave.\t1\t4\nGo.\tOg.\t0\t{grade}\n")
    with pytest.raises(InputError, match=f"labels.tsv, line 3: the grade .* 0 to 4 .*'{grade}'"):
        list(labels.read_labels(path))


def test_pairs_linked_by_any_chain_of_sentences_are_one_group():
    found = [Labelled(*pair, "good") for pair in ("de", "bc", "xy", "Cd", "ea")]
    assert labels.connected_groups(found) == ["a", "a", "x", "a", "a"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Add 2 eggs to 3 cups.", "Add 3 eggs to 2 cups."),
        ("Wash the rice before you boil it.", "You boil it before wash the rice."),
        ("Today Ann paid Bo.", "Today Bo paid Ann."),
        ("We did not go.", "We did go."),
    ],
)
def test_corruptions(text, wanted):
    rng = np.random.default_rng(0)
    found = {corruptions.corrupted(text, rng) for _ in range(40)}
    assert wanted in found and text not in found


def test_a_list_is_not_corrupted_by_swapping_its_items():
    assert corruptions.corrupted("We met Ann and Bo.", np.random.default_rng(0)) is None


def test_calibration_recovers_the_true_odds_and_auc_counts_pairs():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 4, 5000)
    is_good = rng.random(5000) < 1 / (1 + np.exp(1 - logits / 2))
    assert fit_calibration(logits, is_good) == pytest.approx([0.5, -1], abs=0.1)
    assert area_under_roc(np.array([4, 3, 2, 1]), np.array([True, False, True, False])) == 0.75


def test_a_judge_learns_through_the_trainer_and_loads_calibrated(train, make_deberta, tmp_path):
    def row(n):
        return f"item {n} is here\titem {n} is {('gone', 'here')[n % 2]} now\t{n % 2}\n"

    (tmp_path / "labels.tsv").write_text("source\toutput\tlabel\n" + "".join(map(row, range(200))))
    config = judge_config.get_config()
    config.update(data=str(tmp_path / "labels.tsv"), dev_share=0.2, buckets=(16,), steps=60)
    config.update(batch_pieces=256, learning_rate=1e-2, warmup_steps=5)
    config.model.update(base=make_deberta()[0], rank=2)
    export = train(JudgeTask(config), tmp_path / "run")
    *_, last = (tmp_path / "run" / "metrics.jsonl").read_text().splitlines()
    assert json.loads(last)["auc"] == 1
    judge = Judge.load(export)
    good, flawed = judge.qualities([tuple(row(n).split("\t")[:2]) for n in (301, 300)])
    assert flawed < 0.2 and good > 0.8 and judge.spec["calibration"] != [1, 0]
