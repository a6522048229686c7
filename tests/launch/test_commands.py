"""The other verbs, run as a user runs them."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from absl.flags import FLAGS

from paracore.errors import InputError

SAMPLE = Path(__file__).parents[2] / "input_pipeline" / "sample.tsv"
TEXT = "She missed the train because her alarm was broken."


def test_json_lines_give_one_record_for_each_input(verb, few_shapes, tmp_path, caplog):
    lines = [{"id": "a", "text": TEXT}, {"txt": TEXT}, {"text": TEXT, "order": [1]}]
    lines.append({"text": TEXT, "include": ["since"], "length": "8-10"})
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("".join(json.dumps(line) + "\n" for line in lines) + "{oops\n")
    assert not verb("paraphrase", f"--input={source}", f"--output={output}", "--format=jsonl")
    good, *bad = map(json.loads, output.read_text().splitlines())
    [controlled, *_] = bad.pop(2)["paraphrases"]
    assert controlled["constraints"] == {"length": True, "include": True}
    assert "since" in controlled["text"].lower()
    assert list(good) == ["id", "source", "paraphrases", "notes", "error"]
    assert (good["id"], good["source"], good["error"]) == ("a", TEXT, None)
    keys = ["text", "score", "similarity", "quality", "order", "rules", "constraints"]
    assert list(good["paraphrases"][0]) == keys
    assert [(record["id"], bool(record["error"])) for record in bad] == [
        (n, True) for n in (2, 3, 5)
    ]


def test_explain_shows_rules_and_no_heavy_library_is_imported():
    command = [sys.executable, "-X", "importtime", "-m", "sowreap_cli", "paraphrase"]
    flags = ["--input=-", "--explain", "--nofilter", "--num=2"]
    done = subprocess.run(command + flags, input=TEXT, capture_output=True, text=True)
    assert "  rule: " in done.stdout and "  order: 1 2 3 4 5 6 7 8 9 10" in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "jax" in imported and not imported & {"tensorflow", "torch"}


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("paraphrase", [], "either --text or --input"),
        ("paraphrase", ["--text=Hello.", "--model=absent"], "absent is neither"),
        ("paraphrase", ["--input=-", "--template=(S(NP)"], "never closed"),
        ("paraphrase", ["--text=Hi there.", "--include=hi", "--exclude=Hi"], "both banned"),
        ("paraphrase", ["--text=Hi there.", "--min_quality=2"], "from 0 to 1"),
        ("paraphrase", ["--text=Hi there.", "--order=a b"], "cannot read --order"),
        ("judge", [], "give --input"),
    ],
)
def test_bad_usage_is_an_input_error(verb, name, flags, message):
    with pytest.raises(InputError, match=message):
        verb(name, *flags)


@pytest.mark.parametrize(
    ("verb", "flags", "message"),
    [
        ("paraphrase", ["--input=absent.txt"], "absent.txt"),
        ("prepare", ["--input=a.tsv"], "--output"),
        ("train", [], "name a config"),
        ("train", [f"--config={SAMPLE.parents[1]}/configs/sow.py", "--config.stepz=1"], "stepz"),
    ],
)
def test_bad_usage_gets_one_line(launch, verb, flags, message):
    done = launch(verb, *flags)
    assert done.returncode == 1 and done.stdout == ""
    [line] = done.stderr.splitlines()
    assert message in line


def test_judge_scores_each_pair_in_order_and_goes_on_past_a_bad_row(launch, tmp_path):
    rows = ["Original;Paraphrase", f"{TEXT};Her alarm was broken, so she missed the train."]
    rows += [f"{TEXT};", f"{TEXT};Her alarm was broken because she missed the train."]
    (tmp_path / "pairs.csv").write_text("\n".join(rows))
    done = launch("judge", f"--input={tmp_path / 'pairs.csv'}")
    good, bad, flawed = map(json.loads, done.stdout.splitlines())
    assert flawed["quality"] < 0.5 < good["quality"] and done.returncode == 0
    assert (bad["line"], bad["quality"], bad["error"]) == (3, None, "a side is empty")


@pytest.mark.parametrize("flags", [["--columns=new,old"], ["--columns=3,2", "--header"]])
def test_judge_reads_the_columns_that_the_flag_names(verb, monkeypatch, tmp_path, flags):
    judge = SimpleNamespace(qualities=lambda pairs: [len(source) / 100 for source, _ in pairs])
    monkeypatch.setattr("paracore.judging.judge.Judge.load", lambda *_: judge)
    (tmp_path / "pairs.csv").write_text(f"note,old,new\nIt is short.,{TEXT},She was late.\n")
    record = json.loads(verb("judge", f"--input={tmp_path / 'pairs.csv'}", *flags))
    assert (record["source"], record["paraphrase"]) == ("She was late.", TEXT)
    assert record["quality"] == len("She was late.") / 100


def test_templates_are_listed(verb):
    lines = verb("paraphrase", "--list_templates").splitlines()
    assert len(lines) > 10 and lines[0].endswith("%  (ROOT(S(NP)(VP)(.)))")


def test_parse_keeps_lines_aligned(launch):
    done = launch("parse", "--input=-", stdin="Dogs bark.\n\nCats sleep.\n")
    first, blank, last = done.stdout.splitlines()
    assert "(NP (NNS Dogs))" in first and not blank and "(NNS Cats)" in last


def test_prepare_reports_what_it_dropped(verb, tmp_path):
    source = tmp_path / "few.tsv"
    source.write_text("".join(SAMPLE.read_text().splitlines(True)[:12]) + "Same.\tsame\tg\n")
    printed = verb("prepare", f"--input={source}", f"--output={tmp_path / 'records'}")
    assert "few: dropped 1: the sides have the same words (first at line 13)" in printed


def test_evaluate_scores_another_systems_file(verb, tmp_path):
    outputs = tmp_path / "outputs.txt"
    outputs.write_text("".join(line.split("\t")[1].upper() for line in SAMPLE.open()))
    flags = [f"--outputs={outputs}", "--limit=12", "--format=json"]
    report = json.loads(verb("evaluate", f"--input={SAMPLE}", *flags))
    assert report["bleu"] == pytest.approx(100) and report["copy_bleu"] < 60


def test_evaluate_is_exact_by_default_on_every_processor(verb, monkeypatch):
    def stop(model, sow, tools):
        raise InputError(f"loaded in {FLAGS.precision}")

    monkeypatch.setattr("sowreap.Paraphraser", stop)
    with pytest.raises(InputError, match="loaded in float32"):
        verb("evaluate", f"--input={SAMPLE}")


def test_help_lists_the_controls_and_the_model_flags(launch):
    shown = launch("paraphrase", "--help").stdout
    assert all(f"--{name}" in shown for name in ("min_quality", "seed", "model"))


@pytest.mark.parametrize(
    "command", ["train --config=reap --workdir=gs://a/b", "prepare --input=a.tsv --output=gs://a/b"]
)
def test_a_url_is_not_taken_for_a_local_folder(verb, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="must be a folder on this machine"):
        verb(*command.split())
    assert not list(tmp_path.iterdir())
