"""The trainer, on a linear model small enough to train many times over."""

import collections
import itertools
import json
import multiprocessing
import resource
import signal
from resource import RLIMIT_FSIZE

import filelock
import jax
import numpy as np
import pytest

from input_pipeline.stream import Stream
from paracore.errors import InputError
from paracore.nn.precision import PRECISIONS, matmul, narrowed
from paracore.runtime import exports
from paracore.runtime.checkpoints import Checkpoints
from paracore.training.config import base_config, config_of_run
from paracore.training.report import Report
from paracore.training.signals import Stopped
from paracore.training.steps import Steps
from paracore.training.task import Data, Loss, Position, Task


class Doubling(Task):
    def __init__(self, config, dev_factor=2):
        self.config, self.spec, self.dev_factor = config, {"kind": "line"}, dev_factor
        self.data = Data("doubling", self.train_examples, self.dev_examples)

    def train_examples(self, block, rng):
        return [{"x": [n] * (n % 7 + 1), "y": [2 * n] * (n % 7 + 1)} for n in range(1, 41)]

    def dev_examples(self):
        return [{"x": [1], "y": [self.dev_factor]}]

    def initial_params(self, seed):
        return {"slope": np.zeros(1, np.float32)}

    def loss(self, params, frozen, batch, context):
        errors = (params["slope"] * batch["x"] - batch["y"]) ** 2
        return Loss(errors.sum(), (batch["x"] > 0).sum(), {})

    def inspect(self, params):
        return {"slope": float(params["slope"][0])}, ["a sample"]


def configured(**settings):
    config = base_config("line")
    config.update(steps=40, buckets=(4, 8), batch_pieces=32, learning_rate=0.1, warmup_steps=1)
    config.update(log_every=5, eval_every=10, **settings)
    return config


def logged(run, split):
    lines = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return [line for line in lines if line["split"] == split]


def test_a_run_logs_and_exports(train, tmp_path):
    config = configured()
    export = train(Doubling(config), tmp_path)
    assert exports.read_model(export, ["line"]).params["slope"] == pytest.approx(2, abs=0.2)
    assert [line["step"] for line in logged(tmp_path, "train")] == list(range(5, 41, 5))
    assert logged(tmp_path, "dev")[0]["samples"] == ["a sample"]
    assert next((tmp_path / "tensorboard").iterdir()).stat().st_size > 500


def test_early_stopping_keeps_the_best_beside_the_latest(train, tmp_path):
    config = configured(patience=2)
    train(Doubling(config, dev_factor=1), tmp_path)  # The slope passes 1 on its way to 2.
    assert [Checkpoints(tmp_path, name).step() for name in ("best", "latest")] == [10, 30]
    best = exports.read_model(tmp_path, ["line"]).params["slope"]
    assert best == pytest.approx(logged(tmp_path, "dev")[0]["slope"])


def test_the_stream_resumes_anywhere_and_reshuffles_each_epoch():
    task = Stream(Doubling(configured()))
    whole = list(itertools.islice(task.train(Position()), 200))
    assert len({position.block for position, _ in whole}) == 3  # It began afresh twice.
    for (position, _), following in itertools.pairwise(whole):
        np.testing.assert_equal(next(task.train(position)), following)
    assert len({batch["x"].tobytes() for _, batch in whole}) > 190
    assert {batch["x"].shape for _, batch in whole} == {(8, 4), (4, 8)}


def test_batches_are_full_and_lose_nothing_when_a_block_fills_few_rows():
    stream = Stream(Doubling(configured(batch_pieces=512))).train(Position())
    batches = [b for _, b in itertools.takewhile(lambda given: given[0].block == 0, stream)]
    firsts = np.concatenate([batch["x"][:, 0] for batch in batches])
    assert np.mean(firsts > 0) > 0.97
    counts = np.bincount(firsts)[1:]
    assert len(counts) == 40 and set(counts) == {next(stream)[0].block}  # Once in each block.


def test_a_run_in_pieces_reaches_the_same_weights(train, tmp_path):
    for step in (1, 2):
        with pytest.raises(Stopped, match=f"stopped at step {step} and saved"):
            train(Doubling(configured(steps=10)), tmp_path / "pieces", deadline=0)
    runs = [tmp_path / "pieces", tmp_path / "whole"]
    for run in runs:
        train(Doubling(configured(steps=10)), run)
    np.testing.assert_equal(*(Checkpoints(run, "latest").restore("params") for run in runs))


def test_workers_give_the_same_stream_and_their_death_is_reported():
    start, before = Position(3, 2), set(multiprocessing.active_children())
    alone, helped = (Stream(Doubling(configured(workers=n))).train(start) for n in (0, 2))
    for _ in range(40):
        np.testing.assert_equal(next(helped), next(alone))
    first, second = set(multiprocessing.active_children()) - before
    first.kill()
    with pytest.raises(InputError, match="builds batches ended with status -9"):
        collections.deque(helped, maxlen=0)
    second.join(30)
    assert not second.is_alive()


def test_an_example_that_fits_no_bucket_is_left_out_and_counted(caplog):
    caplog.set_level("INFO", "sowreap")
    stream = Stream(Doubling(configured(buckets=(4,)))).train(Position())
    assert all((next(stream)[1]["x"] % 7 < 4).all() for _ in range(6))
    assert "left out 17 of 40 examples" in caplog.text


def test_gradients_are_clipped():
    config = configured(clip_norm=0.5)
    optimizer = Steps(Doubling(config)).optimizer
    _, state = optimizer.update(np.array([300.0]), optimizer.init(np.zeros(1)))
    assert state[1].mu == pytest.approx(0.1 * 0.5)


def test_a_run_can_be_extended_or_borrowed_from_but_not_changed(train, tmp_path):
    first = configured(steps=10)
    export = train(Doubling(first), tmp_path / "a")
    changed = configured(seed=3)
    with pytest.raises(InputError, match=r"config\.seed was 0 and is now 3"):
        train(Doubling(changed), tmp_path / "a")
    borrowing = configured(steps=1, init_from=str(export), learning_rate=0.0)
    train(Doubling(borrowing), tmp_path / "b")
    assert logged(tmp_path / "b", "dev")[0]["slope"] == pytest.approx(
        logged(tmp_path / "a", "dev")[0]["slope"], abs=1e-3
    )
    longer = configured(steps=20)
    train(Doubling(longer), tmp_path / "a")
    assert [line["step"] for line in logged(tmp_path / "a", "dev")] == [10, 20]


def test_a_run_can_start_from_the_mean_of_two_others(train, tmp_path):
    short, long = (train(Doubling(configured(steps=n)), tmp_path / str(n)) for n in (2, 20))
    both = {"init_from": str(short), "average_with": str(long)}
    train(Doubling(configured(steps=1, learning_rate=0.0, **both)), tmp_path / "mean")
    a, b, mean = (logged(tmp_path / name, "dev")[-1]["slope"] for name in ("2", "20", "mean"))
    assert abs(a - b) > 0.05 and mean == pytest.approx((a + b) / 2, abs=2e-3)
    with pytest.raises(InputError, match=r"needs config\.init_from"):
        train(Doubling(configured(average_with=str(long))), tmp_path / "alone")


def test_a_run_keeps_its_settings_when_its_config_is_revised(train, tmp_path):
    old = configured()
    old.steps = 10
    del old.revision
    train(Doubling(old), tmp_path)
    revised = configured(revision=2, seed=7)
    for steps in (20, 30):
        config = config_of_run(revised, tmp_path, {"steps": steps, "buckets": (4, 8)})
        train(Doubling(config), tmp_path)
        assert (config.seed, Checkpoints(tmp_path, "latest").step()) == (0, steps)
    assert config_of_run(revised, tmp_path / "new", {}) is revised
    with pytest.raises(InputError, match="no such setting"):
        config_of_run(revised, tmp_path, {"pack": True})


def test_divergence_and_a_second_trainer_are_refused(train, tmp_path):
    config = configured(learning_rate=1e30)
    with filelock.FileLock(tmp_path / "lock"), pytest.raises(InputError, match="another trainer"):
        train(Doubling(config), tmp_path)
    with pytest.raises(InputError, match="diverged at step 2"):
        train(Doubling(config), tmp_path)


def test_stored_models_that_cannot_be_used_are_explained(tmp_path):
    model = exports.StoredModel({"kind": "line"}, {"a": {"b": np.ones(9)}})
    with pytest.raises(InputError, match="neither an exported model nor a run"):
        exports.read_model(tmp_path, ["line"])
    exports.export_model(tmp_path, model, {})
    assert jax.tree.map(list, exports.read_model(tmp_path, ["line"]).params) == {
        "a": {"b": [1] * 9}
    }
    with pytest.raises(InputError, match="holds a line model, but sow is needed"):
        exports.read_model(tmp_path, ["sow"])
    (tmp_path / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged"):
        exports.read_model(tmp_path, ["line"])
    (tmp_path / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="upgrade"):
        exports.read_model(tmp_path, ["line"])


def test_sigterm_saves_the_step_it_came_in(train, tmp_path, monkeypatch):
    def advance(report):
        if report._bar.n == 6:
            signal.raise_signal(signal.SIGTERM)
        report._bar.update()

    monkeypatch.setattr(Report, "advance", advance)
    config = configured()
    with pytest.raises(Stopped, match="stopped at step 8 and saved"):
        train(Doubling(config), tmp_path, profile=True)
    assert Checkpoints(tmp_path, "latest").step() == 8
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    assert list((tmp_path / "tensorboard").rglob("*.xplane.pb"))


def test_a_full_disk_leaves_the_last_checkpoint_and_a_cut_one_is_named(train, tmp_path):
    config = configured(steps=10)
    train(Doubling(config), tmp_path)
    latest, usual = Checkpoints(tmp_path, "latest"), resource.getrlimit(RLIMIT_FSIZE)
    large = {"params": {"slope": np.random.default_rng(0).random(2**22)}}
    resource.setrlimit(RLIMIT_FSIZE, (2**24, usual[1]))
    try:
        with pytest.raises(InputError, match=r"cannot save step 11 .*: File too large; earlier"):
            latest.save(11, large, {})
    finally:
        resource.setrlimit(RLIMIT_FSIZE, usual)
    assert latest.step() == 10 and latest.restore("params")["slope"] > 0
    for path in (tmp_path / "checkpoints" / "latest" / "10" / "params").rglob("d/*"):
        path.write_bytes(path.read_bytes()[:20])
    with pytest.raises(InputError, match=r"latest/10/params is damaged"):
        train(Doubling(config), tmp_path)


def test_bfloat16_products_give_nearly_the_same_gradients_in_float32():
    rng = np.random.default_rng(0)
    params, x = {"kernel": rng.normal(size=(64, 8)).astype("f")}, rng.normal(size=(16, 64))

    def loss(params, precision):
        return (matmul(x.astype("f"), narrowed(params, precision)["kernel"]) ** 2).mean()

    wide, narrow = (jax.grad(loss)(params, precision)["kernel"] for precision in PRECISIONS)
    assert narrow.dtype == np.float32 and 0 < np.abs(wide - narrow).max() < np.abs(wide).max() / 50
