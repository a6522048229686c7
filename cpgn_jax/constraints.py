"""The kinds of constraint: how to draw each from a pair, encode it and check it.

To add a kind, write a subclass of `ConstraintType` and list it in `TYPES`. Both networks and
their training then support it, once a config names it.
"""

import abc
import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from paracore.errors import InputError
from paracore.syntax import templates
from paracore.syntax.templates import Template
from paracore.text.lexical import is_content_word
from paracore.text.patterns import Pattern, words_in

V = TypeVar("V")
Group = tuple[int | str, ...]  # A run of words and of the kind's own numbered symbols.
Patterns = tuple[Pattern, ...]
Values = dict[str, Any]  # The constraints' values, keyed by the name of their kind.


@dataclasses.dataclass(frozen=True)
class Pair:
    """A source with a reference or an output, in natural text. The tree is built on demand."""

    source: str
    target: str
    target_tree: Callable[[], Template]
    similarity: float

    @functools.cached_property
    def tree(self) -> Template:
        return self.target_tree()

    @functools.cached_property
    def words(self) -> tuple[list[str], list[str]]:
        return words_in(self.source), words_in(self.target)


class ConstraintType(abc.ABC, Generic[V]):
    name: ClassVar[str]
    symbols: ClassVar[int]  # The number of the kind's own symbols that `encode` uses.
    is_scalar: ClassVar = False  # A scalar is one symbol, which is embedded and not attended to.
    has_words: ClassVar = False
    room: ClassVar = 1.0  # The most symbols that training leaves room for, per subword of a bucket.
    rarity: ClassVar = 1  # The number of dropout draws that the kind must survive to be kept.

    @abc.abstractmethod
    def draw(self, pair: Pair, rng: np.random.Generator, varied: bool) -> V | None:
        """Draws a value that the pair meets, as in the paper or, if `varied`, as users give it."""

    @abc.abstractmethod
    def encode(self, value: V) -> list[Group]:
        """Returns groups of symbols. The LSTM reads each member; T5 gives a group one position."""

    @abc.abstractmethod
    def error(self, value: V, pair: Pair) -> float:
        """Returns how far the pair's target is from the value, or 0 if it meets the value."""


class Length(ConstraintType[int]):
    name, symbols, is_scalar = "length", 81, True

    def draw(self, pair: Pair, rng: np.random.Generator, varied: bool) -> int:
        return len(pair.target.split())

    def encode(self, value: int) -> list[Group]:
        return [(min(value, self.symbols - 1),)]

    def error(self, value: int, pair: Pair) -> float:
        return abs(len(pair.target.split()) - value) / value


class Similarity(ConstraintType[float]):
    name, symbols, is_scalar = "similarity", 41, True  # One symbol per 0.01, from 0.6 to 1.

    def draw(self, pair: Pair, rng: np.random.Generator, varied: bool) -> float:
        return pair.similarity

    def encode(self, value: float) -> list[Group]:
        return [(min(max(round(100 * value) - 60, 0), self.symbols - 1),)]

    def error(self, value: float, pair: Pair) -> float:
        return abs(pair.similarity - value)


class Tree(ConstraintType[Template]):
    name, symbols, room, rarity = "tree", len(templates.LABELS) + 3, 6.0, 2
    OPEN, CLOSE, END = range(len(templates.LABELS), symbols)
    _NUMBERS: ClassVar = {label: number for number, label in enumerate(templates.LABELS)}

    @classmethod
    def number(cls, label: str) -> int:
        return cls._NUMBERS.get(label, cls._NUMBERS["X"])

    def draw(self, pair: Pair, rng: np.random.Generator, varied: bool) -> Template:
        return (
            pair.tree.top(int(rng.integers(3, 6))) if varied and rng.random() < 0.3 else pair.tree
        )

    def _groups(self, node: Template) -> list[Group]:
        groups = [group for child in node.children for group in self._groups(child)] or [()]
        groups[0] = (self.OPEN, self.number(node.label), *groups[0])
        groups[-1] += (self.CLOSE,)
        return groups

    def encode(self, value: Template) -> list[Group]:
        """Returns the tree in prefix bracketing, with a group for each leaf."""
        *others, last = self._groups(value)
        return [*others, (*last, self.END)]

    def error(self, value: Template, pair: Pair) -> float:
        return value.misfit(pair.tree)


class Top2(Tree):
    name, room, rarity = "top2", 2.0, 1

    def draw(self, pair: Pair, rng: np.random.Generator, varied: bool) -> Template:
        return pair.tree.top(2)


def _new_places(
    words: Sequence[str], others: Sequence[str], rng: np.random.Generator, varied: bool
) -> list[int]:
    """Draws the positions of one or two `words` (up to five if `varied`) that `others` lacks."""
    known = {word.lower() for word in others}
    places = [index for index, word in enumerate(words) if word.lower() not in known]
    if not places:
        return []
    weights = np.array([4.0 if varied and is_content_word(words[i]) else 1.0 for i in places])
    count = min(len(places), rng.choice([1, 1, 2, 2, 3, 5]) if varied else rng.integers(1, 3))
    return sorted(rng.choice(places, count, replace=False, p=weights / weights.sum()))


def _pattern(words: Sequence[str], places: Sequence[int]) -> Pattern:
    runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    spelt = tuple(tuple(words[index] for index in run) for run in runs)
    return Pattern(spelt, places[0] == 0, places[-1] == len(words) - 1)


class Include(ConstraintType[Patterns]):
    name, symbols, has_words, room = "include", 3, True, 1.5
    ANY, END, NEXT = range(symbols)  # The symbols for `*`, `$` and the gap between two patterns.

    def draw(self, pair: Pair, rng: np.random.Generator, varied: bool) -> Patterns | None:
        source, target = pair.words
        places = _new_places(target, source, rng, varied)
        if varied and target:
            target = [target[0] if target[0] in source[1:] else target[0].lower(), *target[1:]]
            if not places or rng.random() < 0.2:  # Draw a phrase, even one that the source has.
                start = int(rng.integers(len(target)))
                phrase = range(start, min(start + int(rng.integers(1, 5)), len(target)))
                places = sorted({*places[:1], *phrase})
        if not places:
            return None
        pattern = _pattern(target, places)
        if varied and rng.random() < 0.5:
            phrases = pattern.phrases()
            return tuple(phrases[index] for index in rng.permutation(len(phrases)))
        return (pattern,)

    def _groups(self, pattern: Pattern) -> Iterator[Group]:
        for index, run in enumerate(pattern.runs):
            gap: Group = () if pattern.opens and index == 0 else (self.ANY,)
            yield (*gap, run[0])
            yield from ((word,) for word in run[1:])

    def encode(self, value: Patterns) -> list[Group]:
        groups: list[Group] = []
        for pattern in value:
            own = list(self._groups(pattern))
            own[0] = (self.NEXT, *own[0]) if groups else own[0]
            own[-1] += (self.END if pattern.closes else self.ANY,)
            groups += own
        return groups

    def error(self, value: Patterns, pair: Pair) -> float:
        return float(not all(pattern.matches(pair.words[1]) for pattern in value))


class Exclude(Include):
    name = "exclude"

    def draw(self, pair: Pair, rng: np.random.Generator, varied: bool) -> Patterns | None:
        source, target = pair.words
        places = _new_places(source, target, rng, varied)
        return (Pattern(tuple((source[index],) for index in places)),) if places else None

    def encode(self, value: Patterns) -> list[Group]:
        """Encodes all the patterns as one, which is how they are drawn in training."""
        return super().encode((Pattern(tuple(run for p in value for run in p.runs)),))

    def error(self, value: Patterns, pair: Pair) -> float:
        """Returns 1 if any excluded word or phrase remains, which is the strict reading."""
        return float(any(p.matches(pair.words[1]) for whole in value for p in whole.phrases()))


TYPES: dict[str, ConstraintType[Any]] = {
    kind.name: kind for kind in (Length(), Top2(), Tree(), Similarity(), Include(), Exclude())
}


def types_named(names: Sequence[str]) -> list[ConstraintType[Any]]:
    if unknown := [name for name in names if name not in TYPES]:
        raise InputError(f"{unknown[0]!r} is no constraint; choose among {', '.join(TYPES)}")
    return [TYPES[name] for name in dict.fromkeys(names)]


def draw_values(
    kinds: Sequence[ConstraintType[Any]],
    pair: Pair,
    rng: np.random.Generator,
    dropout: float,
    varied: bool,
) -> Values:
    kept = [kind for kind in kinds if rng.random() < (1 - dropout) ** kind.rarity]
    drawn = {kind.name: kind.draw(pair, rng, varied) for kind in kept}
    return {name: value for name, value in drawn.items() if value is not None}
