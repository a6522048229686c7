"""Detects sentences that are not in English."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

_ENOUGH_KNOWN = 0.8
_LEAST_CHANCE = 0.02


@functools.cache
def _identifier() -> Any:
    from py3langid import langid

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)


def is_foreign(words: Sequence[str], knows: Callable[[str], bool]) -> bool:
    """Tells whether `words` are not English. `knows` tells whether one is a common English word.

    A language identifier is slow to load and unsure of short sentences, so it is asked only if
    many words are not common ones. Capitalised words may be names, and do not count.
    """
    spelt = [word for word in words if word.isalpha()]
    plain = [word for word in spelt if not word[0].isupper()] or spelt
    if sum(word.isascii() and knows(word) for word in plain) >= _ENOUGH_KNOWN * len(plain):
        return False
    return dict(_identifier().rank(" ".join(spelt)))["en"] < _LEAST_CHANCE
