import json
import shutil

import jax
import numpy as np
import pytest

from configs import reap
from input_pipeline import prepare, records, survey
from input_pipeline.record_data import SAMPLE, RecordData, selected
from paracore.errors import InputError
from paracore.syntax import orders


def test_records_hold_both_sides_and_their_scores(prepared):
    data = records.PreparedData(prepared)
    found = [*data.read("train"), *data.read("dev")]
    assert len(found) == len(SAMPLE.read_text().splitlines())
    for side in (side for record in found for side in (record.source, record.target)):
        identity = list(orders.identity(len(side.sentence.words)))
        assert sorted(side.order) == sorted(side.phrasal_order) == identity
        assert len(side.tree) == len(identity) and side.sentence.text == side.text
    [ferry] = [record for record in found if record.source.text.startswith("The ferry")]
    assert (
        orders.rearranged(ferry.source.sentence.words, ferry.source.phrasal_order)[0] == "because"
    )
    assert ferry.reversible and ferry.scores["tau"] < 0.3 and ferry.scores["bertscore"] > 0.85
    assert any(rule.flips() for rule in ferry.rules())


def test_a_config_selects_on_the_scores(prepared):
    config, rng = reap.get_config(), np.random.default_rng(0)
    config.monotone_weight = 0.0
    data = records.PreparedData(prepared)
    kept = list(selected(data.chunks("train"), config, rng))
    assert 0 < len(kept) < data.size("train")
    assert all(r.scores["reordering"] >= 0.35 and r.scores["shorter_length"] >= 8 for r in kept)
    config.monotone_weight = 1.0
    more = list(selected(data.chunks("train"), config, rng))
    assert len(more) > len(kept) and all(r.scores["shorter_length"] >= 8 for r in more)
    config.corpus_weights = {"sample": 0.0}
    assert not list(selected(data.chunks("train"), config, rng))


class Interrupted:
    """A parser that counts its calls, and stops the job at one of them."""

    def __init__(self, parser, stop_at=None):
        self.name, self.parser, self.stop_at, self.calls = parser.name, parser, stop_at, 0

    def parse(self, sentences):
        self.calls += 1
        if self.calls == self.stop_at:
            raise KeyboardInterrupt
        return self.parser.parse(sentences)


def test_a_job_resumes_splits_by_group_and_reports(tmp_path, parser, encoder, monkeypatch):
    monkeypatch.setattr(prepare, "CHUNK_PAIRS", 8)
    lines = [f"{line}\tg{i // 3}" for i, line in enumerate(SAMPLE.read_text().splitlines()[:24])]
    source, output = tmp_path / "mine.tsv", tmp_path / "out"
    source.write_text("\n".join([*lines, "Same.\tsame", "no tab", "a " * 99 + "\tb"]))
    with pytest.raises(KeyboardInterrupt):
        prepare.prepare([source], output, survey.Settings(), Interrupted(parser, 3), encoder)
    with pytest.raises(InputError, match="let it finish"):
        records.PreparedData(output)

    resumed = Interrupted(parser)
    manifest = prepare.prepare([source], output, survey.Settings(), resumed, encoder)
    assert resumed.calls == 1
    assert manifest["kept"] == {"train": 21, "dev": 3}
    assert survey.describe(manifest["dropped"]) == [
        "mine: dropped 1: the sides have the same words (first at line 25)",
        "mine: dropped 1: the wrong number of columns (first at line 26)",
        "mine: dropped 1: longer than 80 tokens (first at line 27)",
    ]
    train, dev = ({r.group for r in records.PreparedData(output).read(s)} for s in records.SPLITS)
    assert len(dev) == 1 and not train & dev

    source.write_text("\n".join(lines))
    with pytest.raises(InputError, match="other input or settings"):
        prepare.prepare([source], output, survey.Settings(), parser, encoder)


def test_newer_records_are_refused(prepared, tmp_path):
    shutil.copytree(prepared, tmp_path / "copy")
    (tmp_path / "copy" / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="version 99"):
        records.PreparedData(tmp_path / "copy")


def test_two_beam_workers_give_the_same_records(prepared, tmp_path, parser, encoder, monkeypatch):
    monkeypatch.setattr(prepare, "CHUNK_PAIRS", 40)
    settings = survey.Settings(reversible=("sample",), dev_share=0.1, vocab_size=1500)
    beam = prepare.Beam("--direct_num_workers=2 --direct_running_mode=multi_threading", "builtin")
    manifest = prepare.prepare([SAMPLE], tmp_path, settings, parser, encoder, beam)
    assert manifest == records.PreparedData(prepared).manifest
    for split in records.SPLITS:
        plain, spread = (
            records._builder(folder).as_dataset(split).as_numpy_iterator()
            for folder in (prepared, tmp_path)
        )
        for pair in zip(plain, spread, strict=True):
            for a, b in zip(*map(jax.tree.leaves, pair), strict=True):
                is_float = np.asarray(a).dtype.kind == "f"
                assert np.allclose(a, b, atol=1e-4, equal_nan=True) if is_float else np.all(a == b)


def test_workers_that_are_sent_the_wheel_install_its_train_extra(tmp_path):
    from packaging.requirements import Requirement

    from input_pipeline import beam

    def requirements_file(*flags):
        beam.add_requirements(options := beam.PipelineOptions(list(flags)), tmp_path)
        return options.view_as(beam.SetupOptions).requirements_file

    with open(requirements_file("--extra_package=a.whl")) as lines:
        wanted = [Requirement(line.strip()) for line in lines]
    names = {own.name for own in wanted if not own.marker or own.marker.evaluate()}
    assert "tensorflow-datasets" in names and len(names & {"tensorflow", "tensorflow-cpu"}) == 1
    assert "fastapi" not in names and requirements_file() is None
    assert requirements_file("--extra_package=a.whl", "--requirements_file=mine") == "mine"


def test_a_folder_that_only_looks_like_ours_is_left_alone(tmp_path, parser, encoder):
    theirs = [tmp_path / "out" / name / "mine.txt" for name in ("unfinished", "pairs")]
    for path in (*theirs, tmp_path / "in.tsv"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("We left.\tWe went.\n")
    with pytest.raises(InputError, match="holds other files"):
        prepare.prepare([tmp_path / "in.tsv"], tmp_path / "out", survey.Settings(), parser, encoder)
    assert all(path.exists() for path in theirs)


def test_pairs_that_share_a_sentence_stay_together(tmp_path):
    rows = [f"We saw {n} cats.\tWe noticed {n} cats." for n in range(40)]
    rows += ["\t".join(reversed(row.split("\t"))) for row in rows]
    (tmp_path / "both.tsv").write_text("\n".join(rows))
    findings, _ = survey.survey([tmp_path / "both.tsv"], survey.Settings(dev_share=0.25))
    dev = findings["dev_lines"]["both"]
    assert len(dev) == 20 and [line + 40 for line in dev[:10]] == dev[10:]


def test_records_that_a_task_cannot_use_are_counted(prepared, caplog):
    def refuse(record, reverse, rng):
        raise InputError("it cannot be written")

    config = reap.get_config()
    config.data = str(prepared)
    data = RecordData(config, refuse)
    with caplog.at_level("INFO", "sowreap"):
        assert data.converted(data.prepared.read("train", stop=3), np.random.default_rng(0)) == []
    assert "left out 3 pairs: it cannot be written" in caplog.text
