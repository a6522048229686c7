"""`sowreap.load()`: routing, loading and pickling."""

import pickle
import pkgutil

import pytest

import sowreap
from cpgn_jax.kinds import CPGN_WEIGHTS
from paracore.pipeline import requests
from paracore.pipeline.tools import Tools
from paracore.types import Options
from sowreap import InputError, Request, Result, evaluation, registry
from sowreap.paraphraser import route


@pytest.mark.parametrize(
    ("given", "families"),
    [
        ({}, ("sowreap",)),
        ({"protect": "a", "min_quality": 0.7, "include": []}, ("sowreap",)),
        ({"exclude": "a"}, ("sowreap", "cpgn")),
        ({"exclude": "a", "length": 3}, ("sowreap", "cpgn")),
        ({"length": 3, "follow": "a"}, ("sowreap",)),
        ({"exclude": "a", "similarity": 0.9}, ("cpgn",)),
    ],
)
def test_the_controls_decide_which_models_are_tried(given, families):
    assert route(requests.parse_controls(given), Options()) == families


def test_a_control_that_is_left_to_the_model_goes_to_the_one_that_reads_it():
    assert route(requests.parse_controls({"exclude": "a"}), Options(nohard=True)) == ("cpgn",)


class Recording:
    def __init__(self):
        self.seconds = {}

    def serve(self, checked, options, second):
        self.seconds |= {request.id: second and second() for request, _ in checked}
        return [Result(id=request.id, source=request.text) for request, _ in checked]


def test_a_request_is_offered_the_other_model_only_if_that_can_serve_it():
    model, cpgn, reap = sowreap.load(), Recording(), Recording()
    model._pipelines = {"cpgn": cpgn, "sowreap": reap}
    controls = [{"length": 3}, {"length": 3, "similarity": 0.9}, {"exclude": "rained"}, {}]
    results = model.paraphrase([Request("It rained.", id=n, **c) for n, c in enumerate(controls)])
    assert [result.id for result in results] == [0, 1, 2, 3]
    assert (cpgn.seconds, reap.seconds) == ({1: None}, {0: cpgn, 2: cpgn, 3: None})


def test_a_bad_request_loads_nothing_and_a_missing_model_is_no_requests_fault(tmp_path):
    model = sowreap.load(judge=tmp_path, model="cpgn")
    assert "12 or 8-12" in model.paraphrase("Go.", length="many")[0].error
    assert model.templates() and not model._pipelines and "parser" not in vars(model.tools)
    with pytest.raises(InputError, match="neither an exported model"):
        model.paraphrase("Go.")
    with pytest.raises(TypeError, match="'lenght' is no control"):
        model.paraphrase("Go.", lenght=3)


def test_a_pickle_is_small_and_the_same_before_and_after_loading(paraphraser):
    assert paraphraser.tools.parser
    pickled = pickle.dumps(paraphraser)
    assert len(pickled) < 2000 and pickled == pickle.dumps(sowreap.load())
    assert pickle.loads(pickled).settings() == paraphraser.settings()


@pytest.mark.parametrize("name", registry.KINDS)
def test_every_kind_names_a_model_and_a_task(name):
    kind = registry.KINDS[name]
    assert pkgutil.resolve_name(kind.model).set_weights and pkgutil.resolve_name(kind.task).loss


def test_scpn_without_its_expander_is_left_out(tmp_path):
    (tmp_path / "scpn").symlink_to(CPGN_WEIGHTS)
    assert set(evaluation.systems(str(tmp_path), None, Tools())) == {"reap_t5", "cpgn_t5"}


def test_an_experiment_can_leave_out_the_shipped_models_and_keep_the_users_own(tmp_path):
    assert not evaluation.systems(str(tmp_path), None, Tools(), with_shipped=False)
    (tmp_path / "cpgn_t5").symlink_to(CPGN_WEIGHTS)
    assert set(evaluation.systems(str(tmp_path), None, Tools(), with_shipped=False)) == {"cpgn_t5"}


def test_an_experiment_uses_the_sow_among_its_runs(tmp_path):
    (tmp_path / "sow").mkdir()
    with pytest.raises(InputError, match="sow is neither an exported model"):
        evaluation.systems(str(tmp_path), None, Tools())


def test_a_pair_with_no_constraint_to_draw_goes_to_the_same_model():
    assert evaluation.one_family("sow", ["exclude"]) == "cpgn"
    assert evaluation.one_family("reference", ["exclude"]) == "sowreap"
