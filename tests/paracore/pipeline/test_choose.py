from paracore.pipeline.candidate import Candidate
from paracore.pipeline.choose import choose, score
from paracore.pipeline.strength import STRENGTHS

SOURCE = "A storm hit the coast late last night."
TWIN = "A storm struck the coast late last night."
OTHER_TWIN = "A storm struck the coast late yesterday night."
REORDERED = "Late last night, the shore was hit by a storm."


MEDIUM = STRENGTHS["medium"]


def chosen(qualities, count, strength="medium"):
    passed = [Candidate(text, quality=quality) for text, quality in qualities.items()]
    return [
        candidate.text
        for candidate in choose(passed, Candidate(SOURCE), count, STRENGTHS[strength])
    ]


def test_of_equally_good_candidates_the_most_changed_comes_first():
    assert chosen({TWIN: 0.9, REORDERED: 0.9}, 1) == [REORDERED]


def test_a_twin_of_a_chosen_candidate_gives_way_to_another_kind():
    assert set(chosen({OTHER_TWIN: 1.0, TWIN: 0.9, REORDERED: 0.8}, 2)) == {OTHER_TWIN, REORDERED}


def test_a_misfit_comes_off_the_score():
    fitting, other = (Candidate(TWIN, quality=0.5, misfit=misfit) for misfit in (0, 2))
    assert (
        score(other, Candidate(SOURCE), [], MEDIUM)
        < 0
        < score(fitting, Candidate(SOURCE), [], MEDIUM)
    )


def test_strength_trades_quality_for_change():
    qualities = {TWIN: 0.9, REORDERED: 0.7}
    assert [chosen(qualities, 1, name) for name in ("light", "strong")] == [[TWIN], [REORDERED]]
