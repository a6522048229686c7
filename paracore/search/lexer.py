"""Finds the words in a hypothesis as its subwords arrive, inside the compiled search.

A word is known by a hash of its lower-cased bytes. The hash of a joined text follows from those of
its parts, so every segmentation and casing of a word gives the same one. The rules are those of
`patterns.words_in`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from paracore.search.interfaces import Array
from paracore.text import placeholders
from paracore.text.tokens import STRAIGHT_QUOTES

_BASE, _MODULUS = 16_777_619, 2**32
_NOTHING, _LETTERS, _JOINER, _MARK, _SPACE = range(5)
_RUN = re.compile(rf"((?:[^\W_]|[{placeholders.PLAIN}\udc80-\udcff])+)|(['-])|([^\w\s'-]+|_)|(\s+)")


def _signed(number: int) -> int:
    return (number + _MODULUS // 2) % _MODULUS - _MODULUS // 2


def word_hash(word: str) -> int:
    total = 0
    for byte in word.lower().encode("utf-8", "surrogateescape"):
        total = total * _BASE + byte
    return _signed(total)


class Reading(NamedTuple):
    """The lexer's state after the text of a hypothesis so far."""

    word: Array  # The hash of the unfinished word.
    in_word: Array
    joiner: Array  # A hyphen or apostrophe after the word, part of it only if letters follow.
    counted: Array  # Whether there have been letters since the last space.
    length: Array  # The number of stretches between spaces that hold letters.

    @classmethod
    def start(cls, shape: tuple[int, ...]) -> "Reading":
        zeros, no = jnp.zeros(shape, jnp.int32), jnp.zeros(shape, bool)
        return cls(zeros, no, zeros, no, zeros)

    def after(self, run: Array) -> tuple["Reading", Array]:
        """Returns the state after `run`, and whether the run ended the unfinished word."""
        kind, code, shift = run
        letters, idle = kind == _LETTERS, kind == _NOTHING
        joins = (kind == _JOINER) & self.in_word & (self.joiner == 0)
        ends = self.in_word & ~(letters | joins | idle)
        joined = jnp.where(self.joiner != 0, self.word * _BASE + self.joiner, self.word)
        reading = Reading(
            word=jnp.where(letters, joined * shift + code, jnp.where(ends, 0, self.word)),
            in_word=letters | (self.in_word & ~ends),
            joiner=jnp.where(joins, code, jnp.where(idle, self.joiner, 0)),
            counted=letters | (self.counted & (kind != _SPACE)),
            length=self.length + (letters & ~self.counted),
        )
        return reading, ends


class Lexer:
    """Holds each subword as a few runs: of letters, of marks, of spaces, or one joiner."""

    def __init__(self, spellings: Sequence[bytes]):
        self._runs = [self._split(spelling) for spelling in spellings]
        self._table = np.zeros((len(spellings), max(map(len, self._runs)), 3), np.int32)
        for subword, runs in enumerate(self._runs):
            self._table[subword, : len(runs)] = np.reshape(runs, (-1, 3))

    @staticmethod
    def _split(spelling: bytes) -> list[tuple[int, int, int]]:
        """Returns each run's kind, its hash, and the factor that shifts the hash before it."""
        text = spelling.decode("utf-8", "surrogateescape").translate(STRAIGHT_QUOTES).lower()
        return [
            (
                run.lastindex or _NOTHING,
                word_hash(run[0]),
                _signed(_BASE ** len(run[0].encode("utf-8", "surrogateescape"))),
            )
            for run in _RUN.finditer(text)
        ]

    def words_begun(self, subwords: Sequence[int]) -> list[int]:
        """Returns what each of these subwords in turn adds to `Reading.length`."""
        begun, counted = [0] * len(subwords), False
        for index, subword in enumerate(subwords):
            for kind, _, _ in self._runs[subword]:
                if kind == _LETTERS and not counted:
                    begun[index] += 1
                counted = kind == _LETTERS or (counted and kind != _SPACE)
        return begun

    def runs(self, subwords: Array) -> Array:
        """Returns the subwords' runs [R, 3, ...], each in the form that `Reading.after` takes."""
        return jnp.moveaxis(jnp.asarray(self._table)[subwords], (-2, -1), (0, 1))
