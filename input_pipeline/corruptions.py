"""Turns a good paraphrase into one that reads much the same and means something else."""

import re
from collections.abc import Callable

import numpy as np

from paracore.text.style import capitalised

Corruption = Callable[[str, np.random.Generator], str | None]

_NUMBER = r"(?<![\w.,:-])\d+(?:[.,:]\d+)*(?![\w-])"
_NAME = r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*"
_NOUN_PHRASE = r"(?<=\bthe )[a-z]{3,}(?=[.,?]| (?:to|of|in|on|by|for|from|with|is|was|has|had)\b)"
_SEQUENCE = re.compile(
    r"([^,;:\"]{8,}?)(,? (?:and then|then|before|after|because|so|unless|if|until) )"
    r"([^,;:\"]{8,}?)([.!]?)"
)
_MODIFIER = re.compile(
    r",? (?:in|on|at|for|with|without|after|before|because|when|if|unless|while|until)"
    r" [^,.?!]{8,40}(?=[,.?!])"
)
_NEGATION = re.compile(r" not\b| never\b|(?<=\b(?:is|do))n't|(?<=\b(?:was|are|did|has))n't")


def _swapping(pattern: str) -> Corruption:
    def swap(text: str, rng: np.random.Generator) -> str | None:
        found = list(re.finditer(pattern, text))
        if len(found) < 2:
            return None
        a, b = (found[index] for index in sorted(rng.choice(len(found), 2, replace=False)))
        between = text[a.end() : b.start()]
        if len(between.split()) <= 2 and re.search(r"\b(?:and|or)\b|,", between):
            return None  # A list means the same in any order.
        return text[: a.start()] + b[0] + between + a[0] + text[b.end() :]

    return swap


def _dropping(pattern: re.Pattern[str]) -> Corruption:
    def drop(text: str, rng: np.random.Generator) -> str | None:
        found = list(pattern.finditer(text))
        match = found[int(rng.integers(len(found)))] if found else None
        return text[: match.start()] + text[match.end() :] if match else None

    return drop


def _swap_steps(text: str, rng: np.random.Generator) -> str | None:
    """Swaps two steps, or a cause and its effect, around the word that links them."""
    if not (match := _SEQUENCE.fullmatch(text)):
        return None
    first, link, second, stop = match.groups()
    if not re.match(r"I\b", first):
        first = first[0].lower() + first[1:]
    return capitalised(second) + link + first + stop


def _change_number(text: str, rng: np.random.Generator) -> str | None:
    if not (digit := re.search(r"[1-9]", text)):
        return None
    other = (int(digit[0]) + rng.integers(8)) % 9 + 1
    return f"{text[: digit.start()]}{other}{text[digit.end() :]}"


# Each corruption has a sampling weight. Those that apply to few sentences weigh more.
_CORRUPTIONS: dict[Corruption, float] = {
    _swapping(_NUMBER): 12,
    _swap_steps: 8,
    _swapping(_NAME): 4,
    _swapping(_NOUN_PHRASE): 3,
    _change_number: 2,
    _dropping(_NEGATION): 2,
    _dropping(_MODIFIER): 1,
}


def corrupted(text: str, rng: np.random.Generator) -> str | None:
    """Returns `text` with one random corruption, or None if none applies to it."""
    options = {corrupt(text, rng): weight for corrupt, weight in _CORRUPTIONS.items()}
    changed = [option for option in options if option and option != text]
    weights = np.array([options[option] for option in changed], float)
    return changed[rng.choice(len(changed), p=weights / weights.sum())] if changed else None
