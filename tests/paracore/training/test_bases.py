"""A run and its export keep their base, on a mock of the hub's cache."""

import json
from pathlib import Path

import numpy as np
import pytest
from ml_collections import ConfigDict

from paracore.runtime import exports, hub
from paracore.training.bases import pin_base

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Caches a commit of a model and moves `main` to it, as another program's download does."""

    def add(commit, model="some/base"):
        folder = tmp_path / "hub" / f"models--{model.replace('/', '--')}"
        (folder / "snapshots" / commit).mkdir(parents=True)
        (folder / "snapshots" / commit / "config.json").write_text(json.dumps({"of": commit}))
        (folder / "refs").mkdir(exist_ok=True)
        (folder / "refs" / "main").write_text(commit)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: pytest.fail("fetched"))
    return add


def base_of(run, given="some/base", init_from=""):
    config = ConfigDict({"model": {"base": given}, "init_from": str(init_from)})
    pin_base(config, run, ["line"])
    return config.model.base


def save(run, base):
    (folder := run / "checkpoints" / "latest" / "1" / "meta").mkdir(parents=True)
    (folder / "metadata").write_text(json.dumps({"format_version": 1, "spec": {"base": base}}))


def test_a_run_keeps_its_commit_when_main_moves(publish, tmp_path):
    publish(OLD)
    save(tmp_path / "run", base := base_of(tmp_path / "run"))
    stored = exports.StoredModel({"kind": "line", "base": base}, {"a": np.ones(1)})
    exports.export_model(tmp_path / "export", stored, {})
    publish(NEW)
    assert base == base_of(tmp_path / "run") == f"some/base@{OLD}"
    assert base_of(tmp_path / "next", init_from=tmp_path / "export") == base
    assert base_of(tmp_path / "next") == f"some/base@{NEW}"
    assert hub.read_config(exports.read_spec(tmp_path / "export", ["line"])["base"])["of"] == OLD


def test_a_run_with_no_commit_resumes_and_loads(publish, tmp_path):
    publish(OLD)
    save(tmp_path, "some/base")
    assert base_of(tmp_path) == "some/base" and hub.read_config("some/base")["of"] == OLD


def test_a_shipped_models_base_does_not_follow_main(publish):
    model, commit = min(hub._USUAL_COMMITS.items())
    publish(commit, model)
    publish(NEW, model)
    assert [hub.read_config(name)["of"] for name in (model, f"{model}@main")] == [commit, NEW]


def test_a_folder_is_stored_by_its_absolute_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my@base").mkdir()
    save(Path("run"), base := base_of(Path("run"), "my@base"))
    assert base == base_of(Path("run"), "my@base") == str(tmp_path.resolve() / "my@base")
