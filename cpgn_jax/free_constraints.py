"""The paper's free constraints, which are chosen without looking at the reference."""

import itertools
import random
from collections.abc import Iterable, Sequence

from cpgn_jax.constraints import Values
from paracore.evaluation.suite import Suite
from paracore.syntax.templates import read_template
from paracore.text.lexical import is_content_word
from paracore.text.patterns import Pattern, words_in

SWEEPS = (
    *((name,) for name in ("length", "top2", "similarity", "include", "exclude")),
    *(("length", name) for name in ("similarity", "include", "top2")),
    ("similarity", "include"),
)
_LENGTHS = range(5, 41)
_SIMILARITIES = [hundredths / 100 for hundredths in range(60, 101, 5)]
_PATTERNS, _TEMPLATES, _NEIGHBOURS = 5, 10, 3
_COMBINED = 10  # The most combinations of two kinds' values that are tried for each input.


def _patterns(options: Sequence[Sequence[str]], rng: random.Random) -> list[tuple[Pattern]]:
    """Draws patterns of one or two words, in order, each from a different list of `options`."""
    found = []
    for _ in range(_PATTERNS if options else 0):
        places = sorted(rng.sample(range(len(options)), min(rng.randint(1, 2), len(options))))
        found.append((Pattern(tuple((rng.choice(options[place]),) for place in places)),))
    return list(dict.fromkeys(found))


def _values(
    kind: str, source: str, suite: Suite, templates: Iterable[str], rng: random.Random
) -> Sequence[object]:
    words = [word for word in words_in(source) if word.isalpha()]
    if kind == "include":
        present, neighbours = (
            {word.lower() for word in words},
            suite.analysis.tools.encoder.neighbours,
        )
        synonyms = (
            {*suite.synonyms.of(word), *neighbours(word, _NEIGHBOURS)} - present
            for word in words
            if word.islower() and is_content_word(word)
        )
        return _patterns([own for s in synonyms if (own := sorted(filter(str.isalpha, s)))], rng)
    if kind == "exclude":
        return _patterns([[word] for word in words], rng)
    if kind == "top2":
        return [read_template(text) for text in itertools.islice(templates, _TEMPLATES)]
    return _LENGTHS if kind == "length" else _SIMILARITIES


def sweep(
    kinds: Sequence[str], suite: Suite, templates: Sequence[str], most: int | None, seed: int
) -> list[tuple[str, Values]]:
    """Pairs each source with every value of the kinds, or with a sample of up to `most` values."""
    rng, asked = random.Random(seed), []
    limit = min(most or _COMBINED, _COMBINED) if len(kinds) > 1 else most
    for source in suite.sources:
        every = list(itertools.product(*(_values(k, source, suite, templates, rng) for k in kinds)))
        chosen = rng.sample(every, limit) if limit and limit < len(every) else every
        asked += [(source, dict(zip(kinds, values, strict=True))) for values in chosen]
    return asked
