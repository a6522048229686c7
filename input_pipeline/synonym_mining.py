"""Finds the words that paraphrases put in each other's place."""

import collections
import difflib
import re
from collections.abc import Iterable, Iterator

from input_pipeline.pairs import Pair
from paracore.metrics.lexical import FUNCTION_WORDS

_MIN_GROUPS = 3
_MIN_SHARE, _MIN_SHARE_BACK = 0.012, 0.004  # Of the groups with the word, and with its synonym.
_MIN_SHARE_OF_BEST = 0.2
_KEPT = 4
_TOKEN = re.compile(r"[\w'’-]+|\S")


def _words(text: str) -> list[str]:
    return ["", *_TOKEN.findall(text[:1].lower() + text[1:]), ""]


def _swaps(a: list[str], b: list[str]) -> Iterator[tuple[str, str]]:
    """Two words, each missing from the other sentence, that have the same two neighbours."""

    def by_neighbours(ours: list[str], theirs: set[str]) -> dict[tuple[str, str], str]:
        triples = zip(ours, ours[1:], ours[2:], strict=False)
        return {(left, right): word for left, word, right in triples if word not in theirs}

    left, right = by_neighbours(a, set(b)), by_neighbours(b, set(a))
    return ((left[place], right[place]) for place in left.keys() & right.keys())


def _is_plain(word: str) -> bool:
    return word.isascii() and word.isalpha() and word.islower() and word not in FUNCTION_WORDS


def _is_same_word(a: str, b: str) -> bool:
    """An inflection or another spelling."""
    stem = max(min(len(a), len(b)) - 2, 2)
    return a[:stem] == b[:stem] or difflib.SequenceMatcher(None, a, b).ratio() > 0.72


def mine(pairs: Iterable[Pair]) -> dict[str, dict[str, float]]:
    """For each word, its synonyms, and the share of its groups in which each replaces it."""
    words: dict[str, set[int]] = collections.defaultdict(set)
    swaps: dict[tuple[str, str], set[int]] = collections.defaultdict(set)
    groups: dict[str, int] = {}
    for pair in pairs:
        group = groups.setdefault(pair.group, len(groups))
        a, b = _words(pair.source), _words(pair.target)
        for word in {*a, *b}:
            words[word].add(group)
        for x, y in _swaps(a, b):
            if _is_plain(x) and _is_plain(y):
                swaps[x, y].add(group)
                swaps[y, x].add(group)

    found: dict[str, dict[str, float]] = {}
    for (word, other), seen in sorted(swaps.items(), key=lambda item: (-len(item[1]), item[0])):
        share, back = (len(seen) / len(words[w]) for w in (word, other))
        known = found.get(word, {})
        least = max(_MIN_SHARE, _MIN_SHARE_OF_BEST * max(known.values(), default=0))
        common = len(seen) >= _MIN_GROUPS and share >= least and back >= _MIN_SHARE_BACK
        if common and len(known) < _KEPT and not _is_same_word(word, other):
            found[word] = known | {other: round(share, 3)}
    return dict(sorted(found.items()))
