import pytest
from absl import flags
from absl.testing import flagsaver

from paracore.requests import Request
from sowreap_cli import evaluate, models


def test_scpn_without_its_expander_is_left_out(tmp_path):
    flags.FLAGS.mark_as_parsed()
    (tmp_path / "scpn").symlink_to(models.CPGN_WEIGHTS)
    assert set(models.systems(str(tmp_path))) == {"reap_t5", "cpgn_t5"}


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
