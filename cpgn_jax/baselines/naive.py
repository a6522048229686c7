"""The paper's naive baselines, which meet a constraint by editing a sentence at random."""

import random
from collections.abc import Sequence

from cpgn_jax.constraints import Exclude, Include, Length, Values
from paracore.text.patterns import Pattern, words_in


def _resized(words: list[str], length: int, stock: Sequence[str], rng: random.Random) -> None:
    while len(words) > length:
        del words[rng.randrange(len(words))]
    while len(words) < length:
        words.insert(rng.randint(0, len(words)), rng.choice(stock))


def _included(words: list[str], pattern: Pattern, rng: random.Random) -> None:
    """Overwrites words, keeping the pattern's order, adjacency and anchors."""
    spare = max(len(words) - len(pattern.words), 0)
    gaps = sorted(rng.randint(0, spare) for _ in pattern.runs)  # The old words before each run.
    if pattern.closes:
        gaps[-1] = spare
    if pattern.opens:
        gaps[0] = 0
    written = 0
    for gap, run in zip(gaps, pattern.runs, strict=True):
        words[gap + written : gap + written + len(run)] = run
        written += len(run)
    if pattern.closes:
        del words[gaps[-1] + written :]


def edited(text: str, values: Values, stock: Sequence[str], seed: int) -> str:
    """Edits `text` to meet one length, inclusion or exclusion. New words come from `stock`."""
    words, rng = text.split(), random.Random(seed)
    if Length.name in values:
        _resized(words, values[Length.name], stock, rng)
    for pattern in values.get(Include.name, ()):
        _included(words, pattern, rng)
    if banned := {word.lower() for p in values.get(Exclude.name, ()) for word in p.words}:

        def is_allowed(chunk: str) -> bool:
            return banned.isdisjoint(words_in(chunk.lower()))

        allowed = list(filter(is_allowed, stock))
        words = [word if is_allowed(word) else rng.choice(allowed or [""]) for word in words]
    return " ".join(filter(None, words))
