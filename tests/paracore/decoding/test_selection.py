from paracore.decoding.selection import Candidate, Pool

SOURCE = "A storm hit the coast late last night."
TWIN = "A storm struck the coast late last night."
OTHER_TWIN = "A storm struck the coast late yesterday night."
REORDERED = "Late last night, the shore was hit by a storm."


def chosen(qualities, count, **settings):
    pool = Pool(Candidate(SOURCE), **settings)
    for text, quality in qualities.items():
        pool.admit(Candidate(text, quality=quality))
    pool.choose(count)
    return [candidate.text for candidate in pool.chosen], pool


def test_min_quality_alone_sets_the_bar():
    qualities = {TWIN: 0.9, REORDERED: 0.2}
    texts, pool = chosen(qualities, 3, min_quality=0.4)
    assert texts == [TWIN] and pool.rejected == {"had a quality under 0.4": 1}
    assert chosen(qualities, 3, min_quality=0)[0] == [TWIN, REORDERED]


def test_of_equally_good_candidates_the_most_changed_comes_first():
    assert chosen({TWIN: 0.9, REORDERED: 0.9}, 1)[0] == [REORDERED]


def test_a_twin_of_a_chosen_candidate_gives_way_to_another_kind():
    texts, _ = chosen({OTHER_TWIN: 1.0, TWIN: 0.9, REORDERED: 0.8}, 2)
    assert set(texts) == {OTHER_TWIN, REORDERED}


def test_a_pool_has_enough_once_it_has_some_to_spare():
    _, pool = chosen(dict.fromkeys([TWIN, OTHER_TWIN, REORDERED], 0.9), 1)
    assert not pool.falls_short(1) and pool.falls_short(2)
