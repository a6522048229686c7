"""Small slips in meaning that entailment models overlook, found by aligning tagged words."""

from typing import NamedTuple

import numpy as np

from paracore.metrics.lexical import is_content_word
from paracore.syntax.parser import Parse

_PRESENT = ("VBZ", "VBP")


class Drift(NamedTuple):
    """Counts of each kind of slip."""

    dropped: int  # Content words of the source with no counterpart.
    invented: int  # The same, of the output.
    inflected: int  # Nouns that changed number, and verbs that changed tense or aspect.
    articles: int  # Articles lost.


def _unmatched(ours: Parse, theirs: Parse, matched: set[int]) -> int:
    present = {word.lower() for word in theirs.words}
    return sum(
        is_content_word(word) and index not in matched and word.lower() not in present
        for index, word in enumerate(ours.words)
    )


def _is_inflected(before: str, after: str) -> bool:
    tags = {before, after}
    tense = "VBD" in tags and not tags.isdisjoint(_PRESENT)
    return tense or tags == {"NN", "NNS"} or (after == "VBG" and before in ("VBD", *_PRESENT))


def drift(source: Parse, output: Parse, similarity: np.ndarray) -> Drift:
    """Two words are counterparts if each is the other's most similar."""
    back = similarity.argmax(0)
    links = {i: int(j) for i, j in enumerate(similarity.argmax(1)) if back[j] == i}
    articles = [sum(w.lower() in ("a", "an", "the") for w in p.words) for p in (source, output)]
    before, after = source.tags, output.tags
    return Drift(
        dropped=_unmatched(source, output, set(links)),
        invented=_unmatched(output, source, set(links.values())),
        inflected=sum(_is_inflected(before[i], after[j]) for i, j in links.items()),
        articles=max(articles[0] - articles[1], 0),
    )
