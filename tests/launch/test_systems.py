import pytest
from absl import flags
from absl.testing import flagsaver

from paracore.errors import InputError
from paracore.requests import Request, Result
from sowreap_cli import evaluate, models


def test_scpn_without_its_expander_is_left_out(tmp_path):
    flags.FLAGS.mark_as_parsed()
    (tmp_path / "scpn").symlink_to(models.CPGN_WEIGHTS)
    assert set(models.systems(str(tmp_path))) == {"reap_t5", "cpgn_t5"}


def test_an_experiment_uses_the_sow_among_its_runs(tmp_path):
    flags.FLAGS.mark_as_parsed()
    (tmp_path / "sow").mkdir()
    with pytest.raises(InputError, match="sow is neither an exported model"):
        models.systems(str(tmp_path))


@pytest.mark.parametrize(
    ("given", "is_sowreap"),
    [
        ({}, True),
        ({"constraints": ["exclude"]}, False),
        ({"constraints": ["exclude"], "orders": "reference"}, True),
        ({"constraints": ["exclude"], "model": "sowreap"}, True),
    ],
)
def test_a_pair_with_no_constraint_to_draw_goes_to_the_same_model(given, is_sowreap):
    flags.FLAGS.mark_as_parsed()
    with flagsaver.flagsaver(**given):
        assert models.Models(evaluate._family()).is_sowreap(Request("It rained.")) == is_sowreap


class Answering:
    def __init__(self, answer):
        self.answer, self.asked = answer, []

    def run(self, asked, options):
        self.asked += [request.id for request in asked]
        return [Result(id=r.id, source=r.text, paraphrases=self.answer) for r in asked]


def test_an_unanswered_request_goes_to_the_other_model_if_that_can_serve_it():
    flags.FLAGS.mark_as_parsed()
    chosen = models.Models()
    chosen.cpgn, chosen.sowreap = Answering([]), Answering(["an output"])
    controls = [{"length": 3}, {"length": 3, "similarity": 0.9}, {"exclude": "rained"}]
    results = chosen.paraphrase([Request("It rained.", id=n, **c) for n, c in enumerate(controls)])
    assert [bool(result.paraphrases) for result in results] == [True, False, True]
    assert (chosen.cpgn.asked, chosen.sowreap.asked) == ([0, 1], [2, 0])
