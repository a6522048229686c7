"""Checks, with no model, that two sentences hold the same numbers, names and negation."""

import re
from collections.abc import Iterable

from paracore.text.tokens import STRAIGHT_QUOTES

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBER_WORDS = {
    **{word: str(value) for value, word in enumerate(_UNITS.split())},
    **{word: str(10 * value) for value, word in enumerate(_TENS.split(), 3)},
    **{word: word for word in ("thousand", "million", "billion", "trillion")},
    "percent": "%",
    **{"dollar": "$", "dollars": "$", "euro": "€", "euros": "€"},
}
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*|(?<!\S)[-−](?=\d)|[$€£%]")
_NEGATION = re.compile(
    r"n't\b|\b(?:not|no(?!\.? ?\d)|never|none|nobody|nothing|nowhere|neither|without|cannot)\b"
)
_WORD = re.compile(r"[^\W\d_]+")
_INNER_CAPITAL = re.compile(r"(?:(?<=[\w,;)] )|(?<=[-(]))[A-ZÀ-ÖØ-Þ][^\W\d_]+")


def _numbers(lowered: str) -> set[str]:
    spelt = {_NUMBER_WORDS[w] for w in _WORD.findall(lowered) if w in _NUMBER_WORDS and w != "one"}
    return spelt | {re.sub(r",(?=\d{3}\b)", "", n) for n in _NUMBER.findall(lowered)}


def changed_fact(source: str, output: str, names: Iterable[str] = ()) -> str | None:
    """What differs, if anything: `numbers`, `names` or `negation`.

    Names are capitalised words inside a sentence. Pass a tagger's proper nouns as `names` to
    cover a source's first word and lower-cased text.
    """
    a, b = (text.lower().translate(STRAIGHT_QUOTES) for text in (source, output))
    words_a, words_b = set(_WORD.findall(a)), set(_WORD.findall(b))
    # "One" is as often a pronoun as a number: it may stand for 1, but need not be kept.
    if (_numbers(a) ^ _numbers(b)) - ({"1"} if "one" in words_a ^ words_b else set()):
        return "numbers"
    named = [*names, *_INNER_CAPITAL.findall(source), *_INNER_CAPITAL.findall(output)]
    if not set(_WORD.findall(" ".join(named).lower())) <= words_a & words_b:
        return "names"
    if len(_NEGATION.findall(a)) != len(_NEGATION.findall(b)):
        return "negation"
    return None
