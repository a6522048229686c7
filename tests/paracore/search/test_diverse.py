import math

import jax
import numpy as np
from rapidfuzz.distance import Levenshtein

from paracore.search.diverse import pick_set


def grams(ids, n):
    return [tuple(ids[i : i + n]) for i in range(len(ids) - n + 1)]


def test_the_compiled_choice_is_the_greedy_one_under_the_papers_score():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(7, 5))
    units, pick = (
        vectors / np.linalg.norm(vectors, axis=1)[:, None],
        jax.jit(pick_set, static_argnums=5),
    )
    for _ in range(5):
        pool, source = rng.integers(1, 7, (12, 8)), np.array([*rng.integers(1, 7, 4), 0, 0])
        rows, words = pool[:10, :6].tolist(), source[:4].tolist()  # Two rows are empty places.

        def terms(chosen, rows=rows, words=words):
            similar = sum((units[words] @ units[c].T).max(1).clip(0).mean() for c in chosen)
            shared = sum(
                g in grams(words, n) and 1 / (4 - n)
                for c in chosen
                for n in (1, 2, 3)
                for g in grams(c, n)
            )
            distinct = sum(len({g for c in chosen for g in grams(c, n)}) / n for n in (1, 2, 3))
            covered = sum(Levenshtein.normalized_similarity(c, o) for c in chosen for o in rows)
            return np.array([math.sqrt(similar), math.sqrt(shared), distinct, math.sqrt(covered)])

        wanted = []
        for _ in range(4):
            others = [i for i in range(10) if i not in wanted]
            scores = [(terms([rows[j] for j in (*wanted, i)]) / terms(rows)).sum() for i in others]
            wanted.append(others[np.argmax(scores)])
        assert pick(pool, 6, np.arange(12) < 10, source, vectors, 4).tolist() == wanted
