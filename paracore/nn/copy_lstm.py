"""CPGN's network: a BiLSTM encoder, an encoder for each constraint, and a decoder that copies.

The LSTM baselines of both papers are subclasses of it.
In shapes, Q is the number of decoder states in a row: beams in search, and time in training.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import linen as nn

from paracore.nn.layers import MASKED, Array, Dense, Dropout, SubwordBias, cross_entropy
from paracore.nn.precision import matmul
from paracore.text.vocabulary import BOS, PAD

Batch = Mapping[str, Array]  # The keys are `ids`, each channel's name and, to score, `targets`.
Carry = tuple[Array, Array]  # An LSTM's cell state and output.
_TINY = 1e-20


@dataclasses.dataclass(frozen=True)
class Channel:
    """One constraint's input. Ids 1 to `symbols` are its own symbols; higher ids are subwords."""

    name: str
    symbols: int
    is_scalar: bool
    has_words: bool


@dataclasses.dataclass(frozen=True)
class LstmConfig:
    vocab_size: int
    word_width: int
    width: int
    symbol_width: int
    constraint_width: int
    dropout: float
    channels: tuple[Channel, ...] = ()

    @classmethod
    def from_spec(cls, spec: dict[str, Any], **others: Any) -> "LstmConfig":
        sizes = (f.name for f in dataclasses.fields(cls) if f.default is dataclasses.MISSING)
        return cls(*(spec[name] for name in sizes), **others)


class _Memory(NamedTuple):
    states: Array  # [B, S, D]
    keys: Array
    bias: Array  # [B, 1, S]


class _Encoded(NamedTuple):
    ids: Array
    memories: list[_Memory]  # The source's memory comes first.
    scalars: Array  # [B, 1, D]


class _State(NamedTuple):
    cell: Array
    joined: Array  # The decoder's output, and then each context that it attends to.


def _gated(gates: Array, cell: Array) -> Carry:
    enter, forget, new, leave = jnp.split(gates, 4, -1)
    cell = nn.sigmoid(forget + 1) * cell + nn.sigmoid(enter) * jnp.tanh(new)
    return cell, nn.sigmoid(leave) * jnp.tanh(cell)


class _Lstm(nn.Module):
    """An LSTM that projects all inputs before the loop. Padding leaves its state unchanged."""

    width: int
    reverse: bool = False

    @nn.compact
    def __call__(self, x: Array, real: Array) -> tuple[Array, Array]:
        """Returns the output at every position, and the final output."""
        kernel = self.param(
            "kernel", nn.initializers.xavier_uniform(), (self.width, 4 * self.width)
        )

        def step(carry: Carry, given: tuple[Array, Array]) -> tuple[Carry, Array]:
            moved = _gated(given[0] + matmul(carry[1], kernel), carry[0])
            carry = jax.tree.map(lambda a, b: jnp.where(given[1][:, None], a, b), moved, carry)
            return carry, carry[1]

        given = Dense(4 * self.width, name="input")(x).swapaxes(0, 1), real.T
        zeros = jnp.zeros_like(given[0][0, :, : self.width])
        (_, last), outputs = jax.lax.scan(step, (zeros, zeros), given, reverse=self.reverse)
        return outputs.swapaxes(0, 1), last


class _Attention(nn.Module):
    """Additive attention."""

    width: int

    def setup(self) -> None:
        self.key, self.query = Dense(self.width), Dense(self.width, use_bias=False)
        self.score = self.param("score", nn.initializers.normal(self.width**-0.5), (self.width,))

    def remember(self, states: Array, real: Array) -> _Memory:
        return _Memory(states, self.key(states), jnp.where(real, 0.0, MASKED)[:, None])

    def __call__(self, state: Array, memory: _Memory) -> tuple[Array, Array]:
        """Returns the contexts [B, Q, D] and the attention weights [B, Q, S]."""
        mixed = jnp.tanh(self.query(state)[:, :, None] + memory.keys[:, None])
        weights = jax.nn.softmax((mixed * self.score).sum(-1) + memory.bias)
        return weights @ memory.states, weights


class _ConstraintEncoder(nn.Module):
    config: LstmConfig
    channel: Channel

    @nn.compact
    def __call__(self, ids: Array, words: nn.Embed) -> Array:
        c, own = self.config, self.channel.symbols + 1
        width = c.word_width if self.channel.has_words else c.symbol_width
        x = nn.Embed(own, width, embedding_init=words.embedding_init, name="symbols")(ids % own)
        if self.channel.is_scalar:
            return x[:, :1]
        if self.channel.has_words:
            x = jnp.where(ids[..., None] < own, x, words(jnp.maximum(ids - own, 0)))
        return _Lstm(c.constraint_width, name="lstm")(x, ids != PAD)[0]


class CopyLstm(nn.Module):
    config: LstmConfig

    def setup(self) -> None:
        c = self.config
        self.words = nn.Embed(
            c.vocab_size, c.word_width, embedding_init=nn.initializers.normal(0.5)
        )
        self.forwards, self.backwards = _Lstm(c.width), _Lstm(c.width, reverse=True)
        self.join, self.first_state = Dense(c.width), Dense(c.width)
        self.encoders = [_ConstraintEncoder(c, channel) for channel in c.channels]
        sequences = sum(not channel.is_scalar for channel in c.channels)
        self.attentions = [_Attention(c.constraint_width) for _ in range(1 + sequences)]
        self.word_gates, self.state_gates = Dense(4 * c.width), Dense(4 * c.width, use_bias=False)
        self.project, self.output, self.gate = Dense(c.width), Dense(c.vocab_size), Dense(1)
        self.drop = Dropout(c.dropout)

    def _marked(self, states: Array, batch: Batch) -> Array:
        """Returns the source states that the decoder attends to. A subclass may add to them."""
        return states

    def _encode(self, batch: Batch, rows: Array | None) -> tuple[_Encoded, _State]:
        real, x = batch["ids"] != PAD, self.drop(self.words(batch["ids"]), rows)
        states, last = (
            jnp.concatenate(both, -1)
            for both in zip(self.forwards(x, real), self.backwards(x, real), strict=True)
        )
        states = self._marked(self.join(states), batch)
        sequences, scalars = [(states, real)], [x[:, :1, :0]]
        for channel, encoder in zip(self.config.channels, self.encoders, strict=True):
            encoded = encoder(batch[channel.name], self.words)
            if channel.is_scalar:
                scalars.append(encoded)
            else:  # An absent constraint is one padding symbol, whose encoding is zeros.
                sequences.append((encoded, batch[channel.name] != PAD))
        memories = [a.remember(*s) for a, s in zip(self.attentions, sequences, strict=True)]
        first = jnp.tanh(self.first_state(last))[:, None]
        whole = _Encoded(batch["ids"], memories, jnp.concatenate(scalars, -1))
        return whole, self._attend(whole, jnp.zeros_like(first), first)[0]

    def _first_count(self, batch: Batch) -> Array:
        """Returns the first value [B, 1] of a count that a subclass may keep per hypothesis."""
        return jnp.zeros_like(batch["ids"][:, :1])

    def _count_changes(self, tokens: Array) -> Array:
        return jnp.zeros_like(tokens)

    def _count_features(self, count: Array) -> list[Array]:
        return []

    def _read(
        self, encoded: _Encoded, tokens: Array, count: Array, rows: Array | None
    ) -> tuple[Array, Array]:
        """Returns the part of the decoder's input that is independent of state, and its gates."""
        scalars = jnp.repeat(encoded.scalars, tokens.shape[1], axis=1)
        words = self.drop(self.words(tokens), rows)
        x = jnp.concatenate([words, scalars, *self._count_features(count)], -1)
        return x, self.word_gates(x)

    def _attend(self, encoded: _Encoded, cell: Array, output: Array) -> tuple[_State, Array]:
        """Returns the state with fresh contexts, and the attention weights over the source."""
        contexts, weights = zip(
            *(a(output, m) for a, m in zip(self.attentions, encoded.memories, strict=True)),
            strict=True,
        )
        return _State(cell, jnp.concatenate([output, *contexts], -1)), weights[0]

    def _advance(
        self, encoded: _Encoded, state: _State, gates: Array
    ) -> tuple[_State, tuple[Array, Array]]:
        """Reads a subword and only then attends: copying must know what was written last."""
        moved = _gated(gates + self.state_gates(state.joined), state.cell)
        state, weights = self._attend(encoded, *moved)
        return state, (state.joined, weights)

    def _emit(self, x: Array, joined: Array, rows: Array | None) -> tuple[Array, Array]:
        """Returns the logits over the vocabulary, and the logit of the copy gate."""
        # With a tanh here, the units saturate early and the constraints are never learnt.
        hidden = self.project(joined[..., : 2 * self.config.width])
        return self.output(self.drop(hidden, rows)), self.gate(jnp.concatenate([joined, x], -1))

    def __call__(self, batch: Batch, rows: Array | None = None) -> Array:
        """Returns the log-probability [B, T] of each target subword."""
        encoded, carry = self._encode(batch, rows)
        targets = batch["targets"]
        previous = jnp.roll(targets, 1, 1).at[:, 0].set(BOS)
        count = self._first_count(batch) + self._count_changes(previous).cumsum(1)
        x, gates = self._read(encoded, previous, count, rows)
        _, (joined, weights) = nn.scan(
            lambda module, carry, own: module._advance(encoded, carry, own),
            variable_broadcast="params",
            split_rngs={"params": False},
            in_axes=1,
            out_axes=1,
        )(self, carry, gates[:, :, None])
        logits, gate = self._emit(x, joined[:, :, 0], rows)
        copied = (weights[:, :, 0] * (batch["ids"][:, None] == targets[..., None])).sum(-1)
        return _mixed(gate[..., 0], copied, -cross_entropy(logits, targets))

    def log_probs(self, batch: Batch, rows: Array | None = None) -> Array:
        return self(batch, rows)

    def start(self, batch: Batch, beams: int, length: int) -> tuple[_Encoded, Any]:
        encoded, carry = self._encode(batch, None)
        own = carry, self._first_count(batch)
        return encoded, jax.tree.map(lambda x: jnp.repeat(x, beams, axis=1), own)

    def step(
        self, encoded: _Encoded, own: Any, tokens: Array, position: Array
    ) -> tuple[Array, _Encoded, Any]:
        carry, count = own[0], own[1] + self._count_changes(tokens)
        x, gates = self._read(encoded, tokens, count, None)
        carry, (joined, weights) = self._advance(encoded, carry, gates)
        logits, gate = self._emit(x, joined, None)
        copied = SubwordBias(encoded.ids, weights).added_to(jnp.zeros_like(logits))
        return _mixed(gate, copied, jax.nn.log_softmax(logits)), encoded, (carry, count)


def _mixed(gate: Array, copied: Array, generated: Array) -> Array:
    """Mixes probabilities, not their logarithms, so that the result sums to one."""
    by_copy = nn.log_sigmoid(gate) + jnp.log(copied + _TINY)
    return jnp.logaddexp(by_copy, nn.log_sigmoid(-gate) + generated)
