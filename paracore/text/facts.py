"""Checks, with no model, that two sentences hold the same numbers, units, names and negation."""

import collections
import re
import unicodedata
from collections.abc import Iterable

from paracore.text.tokens import STRAIGHT_QUOTES

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBER_WORDS = {
    **{word: str(value) for value, word in enumerate(_ORDINALS.split(), 1)},
    **{word: str(value) for value, word in enumerate(_SMALL.split())},
    **{word: str(10 * value) for value, word in enumerate(_TENS.split(), 3)},
    **{word: word for word in ("thousand", "million", "billion", "trillion", "half", "dozen")},
    "twice": "2",
    "percent": "%",
    **{"dollar": "$", "dollars": "$", "euro": "€", "euros": "€"},
}
_COMPOUND = re.compile(
    rf"\b(twenty|{'|'.join(_TENS.split()[:-1])})[- ]({'|'.join(_SMALL.split()[1:10])})\b"
)
_NUMBER = re.compile(r"(?:(?<!\S)\.)?\d+(?:[.,:]\d+)*|(?<!\S)[-−](?=\d)|[$€£%]")
_NEGATION = re.compile(
    r"n't\b|\b(?:not|no(?!\.? ?\d)|never|none|nobody|nothing|nowhere|neither|without|cannot)\b"
    r"|\b(?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|should|would)nt\b"
)
_UNIT_SPELLINGS = """
    mile/mi kilometre/kilometer/km metre/meter centimetre/centimeter/cm millimetre/millimeter/mm
    inch/inches foot/feet/ft yard acre hectare mph kph knot
    tonne ton kilogram/kilo/kg gram/g milligram/mg pound/lb ounce/oz
    litre/liter millilitre/milliliter/ml gallon pint cup teaspoon/tsp tablespoon/tbsp
    second/sec minute/min hour/hr day week month year decade century/centuries
    byte kilobyte/kb megabyte/mb gigabyte/gb terabyte/tb watt kilowatt/kw megawatt/mw volt
    celsius/°c fahrenheit/°f a.m/am p.m/pm cent penny/pence yen yuan rupee rouble/ruble franc"""
_UNITS = {name: unit for unit in _UNIT_SPELLINGS.split() for name in unit.split("/")}
_UNIT_WORD = r"[ap]\.m|°?[a-z]+"
_WORD = re.compile(r"[^\W\d_]+")
_INNER_CAPITAL = re.compile(r"(?:(?<=[\w,;)] )|(?<=[-(]))(?!I\b)[A-ZÀ-ÖØ-Þ][^\W\d_]*")
_SYMBOL = re.compile(r"[*#@$+=<>^|~\\]")
_AMOUNT = re.compile(r"[$€£¥₹]?\d+(?:[-.,:/]\d+)*%?")


def _numbers(lowered: str) -> collections.Counter[str]:
    def add_up(match: re.Match[str]) -> str:
        return str(sum(int(_NUMBER_WORDS[word]) for word in match.groups()))

    lowered = _COMPOUND.sub(add_up, lowered)
    spelt = [_NUMBER_WORDS[w] for w in _WORD.findall(lowered) if w in _NUMBER_WORDS]
    digits = [re.sub(r",(?=\d{3}\b)", "", number) for number in _NUMBER.findall(lowered)]
    return collections.Counter([number for number in spelt if number != "1"] + digits)


def _units(words: Iterable[str]) -> set[str]:
    return {unit for w in words if (unit := _UNITS.get(w) or _UNITS.get(w.removesuffix("s")))}


def _units_counted(lowered: str) -> set[str]:
    """Returns the units that directly follow a number."""
    numbers = "|".join(_NUMBER_WORDS.keys() - set(_ORDINALS.split()))
    return _units(re.findall(rf"(?:\d|\b(?:{numbers})\b)(?=[- ]?({_UNIT_WORD}))", lowered))


def changed_fact(
    source: str, output: str, names: Iterable[str] = (), free: Iterable[str] = ()
) -> str | None:
    """Returns the kind of fact that differs (`numbers`, `units` or `names`), or None.

    Names are capitalised words inside a sentence. Pass a tagger's proper nouns as `names` to
    cover a source's first word and lower-cased text. The `free` words may be added or dropped.
    """
    a, b = (text.lower().translate(STRAIGHT_QUOTES) for text in (source, output))
    excused = " ".join(free)
    words_a, words_b = set(_WORD.findall(a)), set(_WORD.findall(b))
    before, after = _numbers(a), _numbers(b)
    # "One" and "first" are often no numbers at all: they may stand for 1, but need not be kept.
    spare = {"1"} if {"one", "first"} & (words_a ^ words_b) else set()
    if {*(before - after), *(after - before)} - spare - _numbers(excused).keys():
        return "numbers"
    for own, other in ((a, b), (b, a)):
        if _units_counted(own) - _units(re.findall(_UNIT_WORD, f"{other} {excused}")):
            return "units"
    named = [*names, *_INNER_CAPITAL.findall(source), *_INNER_CAPITAL.findall(output)]
    steady = (words_a & words_b).union(_WORD.findall(excused))
    if not set(_WORD.findall(" ".join(named).lower())) <= steady:
        return "names"
    return None


def facts_kept(source: str, target: str) -> bool:
    """Tells whether a training pair keeps every fact and has as many negations on each side."""
    a, b = (_NEGATION.findall(text.lower().translate(STRAIGHT_QUOTES)) for text in (source, target))
    return len(a) == len(b) and changed_fact(source, target) is None


def _unusual_letters(text: str) -> collections.Counter[str]:
    plain = unicodedata.normalize("NFC", text.lower())
    return collections.Counter(c for c in plain if not c.isascii() and c.isalpha())


def lost_spelling(source: str, output: str, free: Iterable[str] = ()) -> str | None:
    """Returns what the output respelt (a number, a symbol or an accented word), or None."""
    excused = " ".join(free)
    amounts, kept = (collections.Counter(_AMOUNT.findall(text)) for text in (source, output))
    if any(not _numbers(amount).keys() & _numbers(excused).keys() for amount in amounts - kept):
        return "a number"
    symbols = [
        sorted(s for s in _SYMBOL.findall(t) if s not in _numbers(excused))
        for t in (source, output)
    ]
    if symbols[0] != symbols[1]:
        return "a symbol"
    lost = _unusual_letters(source) - _unusual_letters(output)
    return "an accented word" if lost.keys() - _unusual_letters(excused).keys() else None
