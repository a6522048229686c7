"""Makes training pairs look like users' text, by putting placeholders where both sides agree."""

import collections

import numpy as np

from paracore.text import placeholders
from paracore.text.lexical import is_content_word
from paracore.text.style import Sentence


def _shared_runs(source: Sentence, target: Sentence) -> list[tuple[int, int, int]]:
    """Returns both starts and the length of each shared run that a unique content word opens."""
    counts = collections.Counter(source.words), collections.Counter(target.words)
    runs = []
    for i, word in enumerate(source.words):
        if counts[0][word] == counts[1][word] == 1 and is_content_word(word):
            j, length = target.words.index(word), 0
            for a, b in zip(source.words[i : i + 3], target.words[j:], strict=False):
                if a != b or not a.isalpha():
                    break
                length += 1
            runs.append((i, j, max(length, 1)))
    return runs


def with_placeholders(
    source: Sentence, target: Sentence, tags: list[str], rng: np.random.Generator
) -> tuple[Sentence, Sentence]:
    """Masks shared nouns or numbers, or tags shared runs, up to four times. No token is added."""
    sides = list(source.words), list(target.words)
    used = set(placeholders.PATTERN.findall("".join(source.words)))
    plain = [mark for mark in placeholders.PLAIN if mark not in used]
    pairs = [
        p for p in zip(placeholders.OPENING, placeholders.CLOSING, strict=True) if p[0] not in used
    ]
    # Users' sentences take placeholders from the front, so the first ones need most practice.
    plain, pairs = plain[rng.geometric(0.35) - 1 :], pairs[rng.geometric(0.6) - 1 :]
    runs, wanted = _shared_runs(source, target), rng.integers(1, 5)
    for index in rng.permutation(len(runs)):
        i, j, length = runs[index]
        if not wanted or placeholders.PATTERN.search("".join(sides[0][max(i - 2, 0) : i + length])):
            continue
        if pairs and rng.random() < 0.2:
            (opening, closing), last = pairs.pop(0), rng.integers(length)
            for words, start in zip(sides, (i, j), strict=True):
                words[start] = opening + words[start]
                words[start + last] += closing
            wanted -= 1
        elif plain and tags[i].startswith(("NN", "CD")):
            sides[0][i] = sides[1][j] = plain.pop(0)
            wanted -= 1
    return Sentence(tuple(sides[0]), source.spaces), Sentence(tuple(sides[1]), target.spaces)
