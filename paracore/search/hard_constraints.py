"""Enforces `HardControls` in the compiled search, for any model.

All of a request's pattern words stand in one row, and a hypothesis keeps a flag for each: whether
its text so far matches the pattern up to that word. In shapes, N is that row's length.
"""

import collections
import enum
import re
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paracore.search.forecast import Coverage
from paracore.search.hard_controls import HardControls
from paracore.search.interfaces import Array, SearchBatch
from paracore.search.lexer import Lexer, Reading, word_hash
from paracore.search.logit_bias import LogitBias
from paracore.text.codecs import Codec
from paracore.text.lexical import is_content_word
from paracore.text.patterns import Pattern, words_in
from paracore.text.style import Sentence

_OFFERS = 3  # The most subwords of required words that a hypothesis may try in one step.
_PER_WORD = 8  # The levels that a whole word gains; each of its subwords gains one.
_UNNATURAL = -4.0  # To stop with a lower log-probability than this is to cut the sentence short.
_MAX_MISS = 20
_UNLIMITED = 10_000
_STOP = re.compile(rb"[.?!][\"')]*$")
_LONG = re.compile(r" \w{4,}")
_COLUMNS = (
    *("hashes", "possessives", "word_roles", "firsts"),
    *("offers", "offered_after", "offered_for", "offer_levels"),
)


class _Role(enum.IntFlag):
    FIRST = enum.auto()
    FLOATS = enum.auto()  # The word is first in its pattern, but need not open the text.
    STAYS = enum.auto()  # Any words may follow it.
    LAST = enum.auto()
    REQUIRED = enum.auto()
    BANNED = enum.auto()
    STEM = enum.auto()  # A banned word that begins an allowed one, as "state" does "state-run".


class HardBatch(SearchBatch):
    """Each array is [B, N], padded with zeros, except that the last three are [B]."""

    hashes: Array  # The hash of each pattern word.
    possessives: Array  # The hash of each pattern word with 's appended.
    word_roles: Array
    firsts: Array  # The index of the first word of each word's pattern.
    offers: Array  # The subwords that spell the required words.
    offered_after: Array  # The subword before each offer in its word, or 0.
    offered_for: Array  # The index of the pattern word that each offer spells.
    offer_levels: Array  # The levels of progress that each offer earns.
    source_words: Array  # The number of words that each subword of the source begins.
    fewest: Array
    most: Array
    inner_stops: Array  # Whether a full stop may stand before the end.


class _State(NamedTuple):
    reading: Reading
    matched: Array  # [..., N]
    begun: Array  # Whether a word has been finished.
    subword: Array  # The last subword written.
    coverage: Coverage


def _roles(pattern: Pattern, common: _Role) -> list[_Role]:
    roles = [
        (common | _Role.STAYS) if place == len(run) else common
        for run in pattern.runs
        for place in range(1, len(run) + 1)
    ]
    roles[0] |= _Role.FIRST if pattern.opens else (_Role.FIRST | _Role.FLOATS)
    roles[-1] = _Role.LAST | ((roles[-1] & ~_Role.STAYS) if pattern.closes else roles[-1])
    return roles


def _by_row(x: Array) -> Array:
    """Adds the axes of beams and candidates after B."""
    return x[:, None, None]


def _has(batch: HardBatch, role: _Role) -> Array:
    """Returns a mask [B, 1, 1, N] of the pattern words that have every flag of `role`."""
    return (batch["word_roles"] & int(role) == int(role))[:, None, None]


def _ready(batch: HardBatch, state: _State) -> Array:
    """Returns a mask of the pattern words that would extend a match if they came next."""
    may_begin = _has(batch, _Role.FLOATS) | ~state.begun[..., None]
    return jnp.where(_has(batch, _Role.FIRST), may_begin, jnp.roll(state.matched, 1, -1))


def _after_word(batch: HardBatch, state: _State, ended: Array, word: Array) -> _State:
    known = _by_row(batch["hashes"]), _by_row(batch["possessives"])
    same = jnp.logical_or(*(word[..., None] == hashes for hashes in known))
    matched = (_ready(batch, state) & same) | (state.matched & _has(batch, _Role.STAYS))
    return state._replace(
        matched=jnp.where(ended[..., None], matched, state.matched), begun=state.begun | ended
    )


def _closed(batch: HardBatch, state: _State) -> _State:
    """Returns the state as it would be if the unfinished word ended here."""
    return _after_word(batch, state, state.reading.in_word, state.reading.word)


def _done(batch: HardBatch, state: _State) -> Array:
    """Returns a mask of the required words at or before the furthest match in their pattern."""
    firsts = jnp.where(state.matched, batch["firsts"][:, None, None], _UNLIMITED)
    reached = jax.lax.cummin(firsts, axis=firsts.ndim - 1, reverse=True)
    return (reached <= jnp.arange(firsts.shape[-1])) & _has(batch, _Role.REQUIRED)


def _widened(state: _State) -> _State:
    """Adds an axis for the candidates after [B, K]."""
    return jax.tree.map(lambda x: x[:, :, None], state)


class HardConstraints(LogitBias[HardBatch]):
    """Forbids candidates that break a hard control; grades others by required words and length.

    No hypothesis may end, or write its final stop, before it meets every hard control. No word may
    follow that stop, and none may pad itself by repeating a content word of the source.
    """

    spare = 6

    def __init__(self, codec: Codec):
        super().__init__(codec.never_written)
        self._codec, self._lexer = codec, Lexer(codec.spellings)
        self._stops = np.array([bool(_STOP.search(text)) for text in codec.spellings])
        texts = (text.decode(errors="ignore") for text in codec.spellings)
        self._content = np.array(
            [bool(_LONG.fullmatch(t)) and is_content_word(t[1:]) for t in texts]
        )

    def example(self, controls: HardControls, source: Sentence) -> dict[str, Any]:
        """Returns the batch's fields for one request, whose controls are in the model's terms."""
        allowed = words_in(source.text) + [w for p in controls.include for w in p.words]
        columns: dict[str, list[int]] = collections.defaultdict(list)
        for pattern in controls.include:
            self._add_offers(columns, pattern, allowed)
            self._add_words(columns, pattern, _Role.REQUIRED)
        for phrase in controls.exclude:
            stem = phrase.words[-1].lower()
            is_stem = any(
                word.lower().startswith(stem) and word.lower() != stem for word in allowed
            )
            self._add_words(columns, phrase, _Role.BANNED | _Role.STEM if is_stem else _Role.BANNED)
        subwords = self._codec.encode(source)
        words = self._lexer.words_begun(subwords)
        uncounted = len(source.text.split()) - sum(words)  # The lexer skips a lone dash, say.
        typed = (word for p in controls.include for word in p.as_typed().words if "." in word)
        texts = [*typed, source.text]
        fewest, most = controls.length or (0, _UNLIMITED)
        return {
            **{name: np.array(columns[name], np.int32) for name in _COLUMNS},
            "source": subwords,
            "source_words": words,
            "fewest": fewest - uncounted,
            "most": most - uncounted,
            "inner_stops": int(bool(re.search(r"[.?!].*\w|\w\.\w\.", " ".join(texts)))),
        }

    @staticmethod
    def _add_words(columns: dict[str, list[int]], pattern: Pattern, common: _Role) -> None:
        columns["firsts"] += [len(columns["hashes"])] * len(pattern.words)
        columns["hashes"] += map(word_hash, pattern.words)
        columns["possessives"] += [word_hash(word + "'s") for word in pattern.words]
        columns["word_roles"] += _roles(pattern, common)

    def _add_offers(self, columns: dict[str, list[int]], pattern: Pattern, seen: list[str]) -> None:
        """Lists the subwords of each word's likely spellings, each with the subword before it."""
        for index, word in enumerate(pattern.words):
            spellings = {other for other in seen if other.lower() == word.lower()}
            spellings |= {word.lower(), word.capitalize()} if index == 0 else {word.lower()}
            for subwords in sorted({tuple(self._codec.subwords_of(text)) for text in spellings}):
                if set(subwords).isdisjoint(self._codec.never_written):
                    columns["offers"] += subwords
                    columns["offered_after"] += [0, *subwords[:-1]]
                    columns["offered_for"] += [len(columns["hashes"]) + index] * len(subwords)
                    columns["offer_levels"] += [*range(1, len(subwords)), 0]

    def start(self, batch: HardBatch, beams: int) -> _State:
        rows, size = batch["word_roles"].shape
        reading = Reading.start((rows, beams))
        coverage = Coverage.start(rows, beams, size)
        return _State(reading, coverage.used, reading.in_word, reading.word, coverage)

    def _read(self, batch: HardBatch, state: _State, subwords: Array) -> _State:
        """Returns the state after each of the candidates [B, K, C]."""

        def read(state: _State, run: Array) -> tuple[_State, None]:
            reading, ended = state.reading.after(run)
            state = _after_word(batch, state, ended, state.reading.word)
            return state._replace(reading=reading), None

        state = jax.tree.map(lambda x: jnp.repeat(x, subwords.shape[-1], axis=2), _widened(state))
        state, _ = jax.lax.scan(read, state, self._lexer.runs(subwords))
        caseless = jnp.asarray(self._codec.caseless)
        coverage = state.coverage.after(
            caseless[batch["source"]][:, None, None], caseless[subwords]
        )
        return state._replace(subword=subwords, coverage=coverage)

    def advance(self, batch: HardBatch, state: _State, tokens: Array) -> _State:
        return jax.tree.map(lambda x: x[:, :, 0], self._read(batch, state, tokens[..., None]))

    def _open_offers(self, batch: HardBatch, state: _State) -> Array:
        """Returns a mask [B, K, N] of the offers that begin or continue a word that is due."""
        here = _widened(state)
        closed, words = _closed(batch, here), batch["offered_for"][:, None]
        begins, goes_on = (
            jnp.take_along_axis((_ready(batch, s) & ~_done(batch, closed))[:, :, 0], words, -1)
            for s in (closed, here)
        )
        after = batch["offered_after"][:, None]
        due = jnp.where(after == 0, begins, goes_on & (after == state.subword[..., None]))
        return due & (batch["offers"] > 0)[:, None]

    def propose(self, batch: HardBatch, state: _State, scores: Array) -> Array:
        offers = jnp.broadcast_to(batch["offers"][:, None], state.matched.shape)
        offered = jnp.take_along_axis(scores, offers, -1)
        offered = jnp.where(self._open_offers(batch, state), offered, -jnp.inf)
        values, best = jax.lax.top_k(offered, _OFFERS)
        return jnp.where(values > -jnp.inf, jnp.take_along_axis(offers, best, -1), -1)

    def grade(self, batch: HardBatch, state: _State, subwords: Array, log_probs: Array) -> Array:
        after = self._read(batch, state, subwords)
        closed, count = _closed(batch, after), after.reading.length
        is_end = subwords == self._codec.end_id
        ban = _has(batch, _Role.BANNED | _Role.LAST)
        # Once a banned word is written, the model's only way out is to misspell it.
        on_ban = closed.matched & ban
        broken = (after.matched & ban) | (on_ban & (is_end[..., None] | ~_has(batch, _Role.STEM)))
        opener = _has(batch, _Role.FIRST) & ~_has(batch, _Role.FLOATS)
        broken |= opener & after.begun[..., None] & ~_done(batch, after)

        met = (closed.matched | ~_has(batch, _Role.REQUIRED | _Role.LAST)).all(-1)
        met &= count >= _by_row(batch["fewest"])
        stops, stop_is_final = jnp.asarray(self._stops), _by_row(batch["inner_stops"]) == 0
        closing = is_end | (stops[subwords] & stop_is_final)
        forbidden = broken.any(-1) | (count > _by_row(batch["most"])) | (closing & ~met)
        forbidden |= stops[state.subword][..., None] & stop_is_final & after.reading.in_word

        is_offer = subwords[..., None] == _by_row(batch["offers"])
        is_offer &= self._open_offers(batch, state)[:, :, None]
        full = state.reading.length[..., None] == _by_row(batch["most"])
        forbidden |= (closing | full) & (log_probs < _UNNATURAL) & ~is_offer.any(-1)
        caseless = jnp.asarray(self._codec.caseless)
        same = caseless[subwords][..., None] == caseless[_by_row(batch["source"])]
        spent = same.any(-1) & ~(same & ~state.coverage.used[:, :, None]).any(-1)
        forbidden |= spent & jnp.asarray(self._content)[subwords] & ~is_offer.any(-1)
        partial = jnp.minimum((is_offer * _by_row(batch["offer_levels"])).max(-1), _PER_WORD - 1)
        foreseen = count + after.coverage.words_left(_by_row(batch["source_words"]))
        miss = jnp.maximum(
            _by_row(batch["fewest"]) - foreseen, foreseen - _by_row(batch["most"])
        ).clip(0, _MAX_MISS)
        level = _PER_WORD * (_done(batch, closed).sum(-1) + _MAX_MISS - miss)
        level += partial + ~on_ban.any(-1)
        return jnp.where(forbidden, -1, level)
