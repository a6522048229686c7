"""Measures of how far two sentences differ in wording and word order."""

import collections
import re
from collections.abc import Sequence

import numpy as np

from paracore.text.tokens import STRAIGHT_QUOTES, is_word

FUNCTION_WORDS = frozenset(
    re.findall(
        r"\S+",
        """a an the this that these those some any each every all both such no not n't nor only
        i me my mine myself we us our ours ourselves you your yours yourself he him his himself
        she her hers herself it its itself they them their theirs themselves
        who whom whose which what when where why how there here then now than too very so just
        am is are was were be been being have has had having do does did doing
        will would shall should can could may might must 's 're 've 'll 'd 'm ca wo
        and or but if because as while until of at by for with about against between into through
        during before after above below to from up down in out on off over under again
        more most other same own few""",
    )
)
REORDERED_BELOW = 0.7  # The threshold on Kendall's tau.
_SPELT_OUT = {"n't": " not", "'re": " are", "'ve": " have", "'ll": " will", "'m": " am"}
_IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not"}


def is_content_word(token: str) -> bool:
    return is_word(token) and token.lower().translate(STRAIGHT_QUOTES) not in FUNCTION_WORDS


def bare_words(text: str) -> list[str]:
    """Returns a text's words in lower case, without punctuation and with contractions spelt out."""
    text = re.sub(r" (?=n't|'[a-z]{1,2}\b)", "", text.lower().translate(STRAIGHT_QUOTES))
    if "'" in text or "cannot" in text:
        for short, long in (*_IRREGULAR.items(), *_SPELT_OUT.items()):
            text = text.replace(short, long)
        text = re.sub(r"\b(it|he|she|that|there|here|what|who|where|how)'s\b", r"\1 is", text)
        text = re.sub(r"'d\b", " would", text)
    return re.findall(r"\w+", text)


def overlap(a: Sequence[str], b: Sequence[str]) -> float:
    """Returns the Dice coefficient of two sets of words."""
    return 2 * len(set(a) & set(b)) / max(len(set(a)) + len(set(b)), 1)


def kendall_tau(a: Sequence[int], b: Sequence[int]) -> float:
    """Returns Kendall's tau between two rankings of the same items, or 1 for fewer than two."""
    if len(a) < 2:
        return 1.0
    agreement = np.sign(np.subtract.outer(a, a) * np.subtract.outer(b, b))
    return float(agreement.sum()) / (len(a) * (len(a) - 1))


def shared_word_tau(a: Sequence[str], b: Sequence[str]) -> float:
    """Returns Kendall's tau over the words that occur exactly once in each sentence."""
    counts_a, counts_b = collections.Counter(a), collections.Counter(b)
    places = [b.index(word) for word in a if counts_a[word] == counts_b[word] == 1]
    return kendall_tau(range(len(places)), places)


def is_reordered(a: Sequence[str], b: Sequence[str]) -> bool:
    return shared_word_tau(a, b) < REORDERED_BELOW
