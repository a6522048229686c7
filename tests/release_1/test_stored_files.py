"""What commit 48fea94 stored still opens. It wrote everything in `files/`; never write them anew.

Its `prepare` made `records` from `pairs.tsv`, and its `train` made `run` in two steps of a tiny
`reap`. Its `paraphrase` was stopped after two lines of `texts.txt`.
"""

import json
import shutil
from pathlib import Path

import jax
import numpy as np
import pytest

from input_pipeline.records import PreparedData
from paracore.errors import InputError
from paracore.evaluation import rating, reports
from paracore.evaluation.scores import mean_of
from paracore.runtime import exports
from paracore.runtime.checkpoints import Checkpoints
from paracore.text.style import Sentence
from sowreap_jax.kinds import REAP_KINDS
from sowreap_jax.reap import ReapJob

FLAGS = """--config.select.shorter_length=(1,99) --config.monotone_weight=1 --config.model.width=8
    --config.model.inner_width=8 --config.model.layers=1 --config.model.heads=2
    --config.buckets=(64,) --config.batch_pieces=128 --config.warmup_steps=1"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "files", tmp_path / "files"))


def test_records_hold_all_their_pairs():
    data = PreparedData(Path("records"))
    found = [*data.read("train"), *data.read("dev")]
    pairs = {f"{record.source.text}\t{record.target.text}" for record in found}
    assert pairs == set(Path("pairs.tsv").read_text().splitlines())
    assert all(len(r.source.tree) == len(r.source.order) for r in found)
    assert any(list(record.rules()) for record in found)


def test_a_run_resumes(verb):
    before = Checkpoints(Path("run"), "latest").restore("params")["words"]
    given = ["--config=reap", "--config.data=records", "--workdir=run", *FLAGS.split()]
    verb("train", *given, "--config.steps=3")
    latest = Checkpoints(Path("run"), "latest")
    assert (
        latest.step() == 3 and 0 < np.abs(latest.restore("params")["words"] - before).max() < 0.01
    )


def test_an_export_has_its_runs_weights_and_scores_a_sentence():
    run, export = (exports.read_model(Path(name), REAP_KINDS) for name in ("run", "run/export"))
    jax.tree.map(
        lambda a, b: np.testing.assert_allclose(a, b, atol=2e-3), run.params, export.params
    )
    model = exports.load_model(Path("run/export"), REAP_KINDS)
    [scores] = model.subword_log_probs([(ReapJob(Sentence.of("We left."), None), "We went.")])
    assert np.mean(scores) == pytest.approx(-np.log(400), abs=1)


def test_a_damaged_vocabulary_is_named():
    Path("run/export/vocab.model").write_bytes(Path("run/vocab.model").read_bytes()[:999])
    with pytest.raises(InputError, match=r"run/export: its vocab\.model is missing or damaged"):
        exports.load_model(Path("run/export"), REAP_KINDS)


def test_a_bulk_job_keeps_its_finished_rows_and_goes_on(verb, few_shapes):
    finished, job = Path("out.jsonl.partial").read_text(), ["--input=texts.txt", "--nofilter"]
    with pytest.raises(InputError, match="2 finished inputs"):
        verb("paraphrase", *job, "--output=out.jsonl", "--num=2")
    verb("paraphrase", *job, "--output=out.jsonl", "--num=1")
    written = Path("out.jsonl").read_text()
    assert written.startswith(finished) and json.loads(written.removeprefix(finished))["id"] == 3


def test_a_report_is_written_as_it_was():
    table = reports.Table("A title", {"bleu": "BLEU"})
    table.add("a", {"bleu": mean_of([1, 1, 0], "unit")}, "30.9")
    table.add("b", {"bleu": mean_of([0, 0, 0], "unit")})
    table.claim("bleu", "a", "b")
    table.write(Path("again"))
    assert Path("again.json").read_text() == Path("report.json").read_text()


def test_a_rating_key_scores_its_sheet():
    [sheet], [key] = Path().glob("sheet-*.csv"), Path().glob("key-*.json")
    sheet.write_bytes(
        sheet.read_bytes().replace(b"away.,", b"away.,2").replace(b"t.,\n", b"t.,0\n")
    )
    systems = rating.score_sheets([str(sheet)], key)["systems"]
    assert systems["SOW-REAP"]["rated_2"] == systems["copy"]["rated_0"] == 100
