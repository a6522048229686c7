"""Tracks what a hypothesis still owes: its next required subword, and its words left to write.

This only matches the output so far against the request. It learns nothing and forbids nothing.
"""

import enum
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp

from paracore.nn.copy_lstm import Batch
from paracore.nn.layers import Array
from paracore.text.codecs import Codec
from paracore.text.patterns import Pattern
from paracore.text.vocabulary import PAD

OWED_FIELDS = ("owed", "owed_roles", "restarts")
_HASH_BASE, _HASH_PRIME = 2003, 1_000_003  # Their product fits in 31 bits.


class Role(enum.IntFlag):
    """What is known of the place of an owed subword. A run is a pattern's adjacent words."""

    OWED = enum.auto()
    FOLLOWS = enum.auto()  # Its run has begun, so it must come next.
    OPENS = enum.auto()  # Its run must open the text.
    CLOSES = enum.auto()  # Its run must end the text or, with nothing owed, has just ended it.
    MORE = enum.auto()  # Another run comes after its own.


class Spelling(NamedTuple):
    """How a vocabulary's subwords make up words."""

    starts: tuple[bool, ...]  # Whether each subword starts a word.
    extends: tuple[bool, ...]  # Whether each subword lengthens the word before it.
    space: int  # The subword that is only a space. It also stands before rare punctuation.
    negation: tuple[int, ...]  # The first two subwords of `n't`.

    @classmethod
    def of(cls, codec: Codec) -> "Spelling":
        # A lone byte of a rare character is taken for a letter.
        texts = [text.decode(errors="replace").replace("\ufffd", "x") for text in codec.spellings]
        return cls(
            tuple(text == " " or (text[:1] == " " and text[1].isalnum()) for text in texts),
            tuple(text[:1].isalnum() or text[:1] == "-" for text in texts),
            codec.subwords_of("\x01")[0],  # No subword joins a space to this character.
            tuple(codec.subwords_of("n't")[:2]),
        )


class Progress(NamedTuple):
    """Each field has the shape [B, Q]."""

    paid: Array  # The number of required subwords that are written.
    just_paid: Array  # Whether the last subword was one of them.
    words: Array  # The number of words that are written.
    last: Array  # The last subword.
    word: Array  # The `subwords_hash` of the word that is being written, so far.

    @classmethod
    def first(cls, batch: Batch) -> "Progress":
        zeros = jnp.zeros_like(batch["ids"][:, :1])
        return cls(zeros, zeros > 0, zeros, zeros, zeros)


def _hashed(word: Any, subword: Any) -> Any:
    return (word * _HASH_BASE + subword) % _HASH_PRIME


def subwords_hash(subwords: Sequence[int]) -> int:
    return functools.reduce(_hashed, subwords, 0)


def owed_fields(patterns: Sequence[Pattern], codec: Codec) -> dict[str, list[int]]:
    """Lists the required subwords in order, and then one entry for the state of owing nothing.

    Each has a role, and the place at which to start again if its run is broken off.
    """
    runs = [
        (run, pattern.opens and index == 0, pattern.closes and index == len(pattern.runs) - 1)
        for pattern in sorted(patterns, key=lambda pattern: (not pattern.opens, pattern.closes))
        for index, run in enumerate(pattern.runs)
    ]
    entries: list[tuple[int, int, int]] = []
    start, closes = 0, False
    for number, (run, opens, closes) in enumerate(runs, 1):
        start, more = len(entries), number < len(runs)
        role = Role.OWED | Role.OPENS * opens | Role.CLOSES * closes | Role.MORE * more
        first, *rest = (subword for word in run for subword in codec.encode_text(word)[:-1])
        entries += [(first, role, start), *((p, role | Role.FOLLOWS, start) for p in rest)]
    entries.append((PAD, Role.CLOSES, start) if closes else (PAD, 0, len(entries)))
    columns = zip(OWED_FIELDS, zip(*entries, strict=True), strict=True)
    return {name: list(map(int, column)) for name, column in columns}


def at(field: Array, paid: Array) -> Array:
    """Returns each hypothesis's entry [B, Q] in one of the `OWED_FIELDS`."""
    return jnp.take_along_axis(field, paid, axis=1, mode="clip")


def progressed(spelling: Spelling, request: Batch, progress: Progress, tokens: Array) -> Progress:
    starts, extends = jnp.array(spelling.starts)[tokens], jnp.array(spelling.extends)[tokens]
    paid, owed, restarts = progress.paid, request["owed"], request["restarts"]
    # Another word breaks off the run in hand. A suffix spoils the word that was just written.
    restart = jnp.where(starts, at(restarts, paid), paid)
    restart = jnp.where(extends & progress.just_paid, at(restarts, paid - 1), restart)
    paid = jnp.where(tokens == at(owed, paid), paid, restart)
    pays = (tokens == at(owed, paid)) & (tokens != PAD)
    # This subword may show that the last one only seemed to start a word.
    seemed = (progress.last == spelling.negation[0]) & (tokens == spelling.negation[-1])
    seemed |= (progress.last == spelling.space) & ~extends
    word = _hashed(progress.word * extends, tokens)
    return Progress(paid + pays, pays, progress.words + starts - seemed, tokens, word)
