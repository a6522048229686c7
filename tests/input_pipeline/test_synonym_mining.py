from input_pipeline.pairs import Pair
from input_pipeline.synonym_mining import mine


def test_a_synonym_is_a_different_plain_word_swapped_in_several_groups():
    repeated = Pair(0, "It is cheap now.", "It is nasty now.", "one group")
    pairs = [
        Pair(
            0,
            f"We begin work in Oslo with {n} cars.",
            f"We start work in Rome with {n} car.",
            str(n),
        )
        for n in range(3)
    ]
    assert mine([*pairs, *[repeated] * 9]) == {"begin": {"start": 1.0}, "start": {"begin": 1.0}}
