"""CPGN's network: a BiLSTM encoder, an encoder for each constraint, and a decoder that copies.

The helped CPGN and the LSTM baselines of both papers are subclasses of it.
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
_TINY, _LEAST_MASS = 1e-20, 1e-12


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
    request: Batch  # The fields of the batch that a subclass reads at every step.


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
        hidden = jnp.tanh(self.query(state)[:, :, None] + memory.keys[:, None])
        weights = jax.nn.softmax((hidden * self.score).sum(-1) + memory.bias)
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
    """A subclass may track each hypothesis's `progress`, as any tree of arrays [B, Q]."""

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
        whole = _Encoded(batch["ids"], memories, jnp.concatenate(scalars, -1), self._request(batch))
        return whole, self._attend(whole, jnp.zeros_like(first), first)[0]

    def _request(self, batch: Batch) -> Batch:
        return {}

    def _first_progress(self, batch: Batch) -> Any:
        return ()

    def _progressed(self, request: Batch, progress: Any, tokens: Array) -> Any:
        """Returns the progress once `tokens` are written. It may use no parameters."""
        return progress

    def _cues(self, request: Batch, progress: Any) -> list[Array]:
        """Returns what the decoder is told of its progress, as arrays [B, Q, D]."""
        return []

    def _progress_over(self, batch: Batch, tokens: Array) -> Any:
        """Returns the progress after each of `tokens` [B, T]."""

        def step(progress: Any, token: Array) -> tuple[Any, Any]:
            progress = self._progressed(self._request(batch), progress, token[:, None])
            return progress, progress

        _, every = jax.lax.scan(step, self._first_progress(batch), tokens.T)
        return jax.tree.map(lambda x: x[..., 0].T, every)

    def _read(
        self, encoded: _Encoded, tokens: Array, progress: Any, rows: Array | None
    ) -> tuple[Array, Array]:
        """Returns the part of the decoder's input that is independent of state, and its gates."""
        scalars = jnp.repeat(encoded.scalars, tokens.shape[1], axis=1)
        words = self.drop(self.words(tokens), rows)
        x = jnp.concatenate([words, scalars, *self._cues(encoded.request, progress)], -1)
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

    def _logits(self, seen: Array, rows: Array | None) -> Array:
        """Scores the vocabulary. `seen` is the decoder's output, its contexts and its input."""
        # Only the output and the source's context are read. A tanh here would saturate early.
        hidden = self.project(seen[..., : 2 * self.config.width])
        return self.output(self.drop(hidden, rows))

    def _bias(self, request: Batch, progress: Any) -> Array | None:
        """Returns any bias [B, Q, V] on the subwords, for generating and for copying alike."""
        return None

    def _choices(
        self, encoded: _Encoded, progress: Any, seen: Array, weights: Array, rows: Array | None
    ) -> tuple[Array, Array, Array]:
        """Returns the log-odds of copying, each source position's share of that, and the logits."""
        gate, logits = self.gate(seen), self._logits(seen, rows)
        if (bias := self._bias(encoded.request, progress)) is None:
            return gate, weights, logits
        weights *= jnp.exp(jnp.take_along_axis(bias, encoded.ids[:, None], -1))
        mass = weights.sum(-1, keepdims=True) + _LEAST_MASS
        return gate + jnp.log(mass), weights / mass, logits + bias

    def _pointed(
        self, request: Batch, progress: Any, seen: Array, subwords: Array, log_probs: Array
    ) -> Array:
        """Returns the final log-probabilities [B, Q, N] of `subwords`. A subclass may move them."""
        return log_probs

    def __call__(self, batch: Batch, rows: Array | None = None) -> Array:
        """Returns the log-probability [B, T] of each target subword."""
        encoded, carry = self._encode(batch, rows)
        targets = batch["targets"]
        previous = jnp.roll(targets, 1, 1).at[:, 0].set(BOS)
        progress = self._progress_over(batch, previous)
        x, gates = self._read(encoded, previous, progress, rows)
        _, (joined, weights) = nn.scan(
            lambda module, carry, own: module._advance(encoded, carry, own),
            variable_broadcast="params",
            split_rngs={"params": False},
            in_axes=1,
            out_axes=1,
        )(self, carry, gates[:, :, None])
        seen = jnp.concatenate([joined[:, :, 0], x], -1)
        gate, shares, logits = self._choices(encoded, progress, seen, weights[:, :, 0], rows)
        copied = (shares * (batch["ids"][:, None] == targets[..., None])).sum(-1)
        log_probs = mixed(gate, copied[..., None], -cross_entropy(logits, targets)[..., None])
        return self._pointed(encoded.request, progress, seen, targets[..., None], log_probs)[..., 0]

    def log_probs(self, batch: Batch, rows: Array | None = None) -> Array:
        return self(batch, rows)

    def start(self, batch: Batch, beams: int, length: int) -> tuple[_Encoded, Any]:
        encoded, carry = self._encode(batch, None)
        own = carry, self._first_progress(batch)
        return encoded, jax.tree.map(lambda x: jnp.repeat(x, beams, axis=1), own)

    def step(
        self, encoded: _Encoded, own: Any, tokens: Array, position: Array
    ) -> tuple[Array, _Encoded, Any]:
        carry, progress = own[0], self._progressed(encoded.request, own[1], tokens)
        x, gates = self._read(encoded, tokens, progress, None)
        carry, (joined, weights) = self._advance(encoded, carry, gates)
        seen = jnp.concatenate([joined, x], -1)
        gate, shares, logits = self._choices(encoded, progress, seen, weights, None)
        copied = SubwordBias(encoded.ids, shares).added_to(jnp.zeros_like(logits))
        log_probs = mixed(gate, copied, jax.nn.log_softmax(logits))
        every = jnp.arange(self.config.vocab_size)
        log_probs = self._pointed(encoded.request, progress, seen, every, log_probs)
        return log_probs, encoded, (carry, progress)


def mixed(gate: Array, copied: Array, generated: Array) -> Array:
    """Mixes probabilities, not their logarithms, so that the result sums to one."""
    by_copy = nn.log_sigmoid(gate) + jnp.log(copied + _TINY)
    return jnp.logaddexp(by_copy, nn.log_sigmoid(-gate) + generated)
