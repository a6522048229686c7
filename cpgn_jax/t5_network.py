"""T5 with additions that make it heed constraints after little training.

Learnt features are added to the encoder's input. A transformer counts badly, so each decoder step
also gets cues, at its input and its output: how many words are left, which required words are
missing and which tags come next. A pointer then biases the logits of subwords that patterns name.
"""

import dataclasses
import enum
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import jax
import jax.numpy as jnp
import numpy as np
from flax import linen as nn

from paracore.nn import t5
from paracore.nn.layers import Array, SubwordBias
from paracore.syntax.templates import LABELS
from paracore.text.codecs import Codec

Batch = Mapping[str, Any]  # A batch has the keys of `T5Batch`, `FEATURES` and `REQUEST`.
FEATURES = tuple(f"feature_{slot}" for slot in range(7))  # The keys of row ids; row 0 adds nothing.
REQUEST = ("length", "leaves", "named", "roles", "to_word_end")  # The keys that the decoder reads.
COUNTS = 64  # A count has a row of its own, and shares another with its neighbours.
_OVERRUN = 2  # The countdown goes on this far below zero.
_MAX_MISSING = 4
_TAG_WINDOW = 3  # The decoder sees the tags of the token being written and of the next two.
_TOKEN_MARKS = tuple(bytes([mark]) for mark in b",;:.?!\"')]%")
# Adam moves every weight at the same pace. These gains let the additions keep up with the adapter.
INPUT_GAIN, _POINTER_GAIN = 2.0, 12.0


class Role(enum.IntEnum):
    """The role of a subword that a pattern names. The value 0 is padding."""

    OPENS = 1  # The start of the word that must open the sentence.
    FIRST = 2  # The start of a pattern's first word.
    LATER = 3  # The start of a word that comes somewhere after the one before it.
    NEXT = 4  # The start of a word that comes straight after the one before it.
    INNER = 5  # A later subword of a required word.
    BANNED = 6  # A whole banned word.
    BANNED_START = 7  # The start of a banned word that has several subwords.


def count_rows(count: Any) -> tuple[Any, Any]:
    """Returns a fine and a coarse row, both under 2 * COUNTS, for each count in an array."""
    count = count.clip(0, COUNTS - 1)
    return count, COUNTS + (count >= 4) + (count >= 7) + (count + 2) // 6


@dataclasses.dataclass(frozen=True, eq=False)
class SubwordFacts:
    """Arrays that hold one fact about each subword of the vocabulary."""

    starts_word: np.ndarray
    starts_token: np.ndarray
    caseless: np.ndarray

    @classmethod
    def of(cls, codec: Codec) -> "SubwordFacts":
        spellings = codec.spellings
        return cls(
            np.array([text.startswith(b" ") for text in spellings], np.int32),
            np.array([text.startswith((b" ", *_TOKEN_MARKS)) for text in spellings], np.int32),
            codec.caseless,
        )


class _Written(NamedTuple):
    """What a hypothesis has written. The arrays start with [B, K] or, in training, [B, T]."""

    example: Array  # Its example's number in a packed row, and 1 in any other.
    words: Array
    tokens: Array
    seen: Array  # Whether each named subword has been written, in its place in its word.
    last: Array  # Whether each named subword is the one that was written last.

    def owns(self, request: Batch, name: str) -> Array:
        """Returns a mask of the values of `request[name]` that belong to its own example."""
        segments = request.get(f"{name}_segments", jnp.ones_like(request[name]))
        return self.example[..., None] == segments[:, None]

    def roles(self, request: Batch) -> Array:
        return request["roles"][:, None] * self.owns(request, "roles")

    def missing(self, request: Batch) -> Array:
        """Returns a mask of the required subwords whose word is not written yet."""
        ends = jnp.arange(self.seen.shape[-1]) + request["to_word_end"]
        done, roles = jnp.take_along_axis(self.seen, ends[:, None], -1), self.roles(request)
        return ~done & (roles > 0) & (roles < Role.BANNED)


def _before(flags: Array) -> Array:
    return jnp.roll(flags, 1, -1)


class _Cues(nn.Module):
    width: int

    @nn.compact
    def __call__(self, request: Batch, written: _Written) -> Array:
        def rows(name: str, size: int, ids: Array) -> Array:
            return jnp.take(self.param(name, nn.initializers.zeros, (size, self.width)), ids, 0)

        length = (request["length"][:, None] * written.owns(request, "length")).sum(-1)
        left = jnp.stack(count_rows(length - written.words + _OVERRUN), -1)
        cues = rows("countdown", 2 * COUNTS, left).sum(-2) * (length > 0)[..., None]

        count = (written.missing(request) & (request["roles"] < Role.INNER)[:, None]).sum(-1)
        missing = rows("missing", _MAX_MISSING + 1, jnp.minimum(count, _MAX_MISSING))
        cues += missing * (count > 0)[..., None]

        leaves = request["leaves"][:, None] * written.owns(request, "leaves")
        window, ranks = jnp.arange(_TAG_WINDOW), (leaves > 0).cumsum(-1)
        is_shown = ranks[:, :, None] == (written.tokens[..., None] + window)[..., None]
        ids = (leaves[:, :, None] * is_shown).sum(-1) * _TAG_WINDOW + window
        known = ranks[..., -1]  # A shallow template gives its first leaf only.
        tags = rows("tags", _TAG_WINDOW * (len(LABELS) + 1), ids).sum(-2)
        return cues + tags * ((known > 1) | (written.tokens < known))[..., None]


class _Pointer(nn.Module):
    """Biases a named subword's logit by its role, whether it is due, its rarity and the state."""

    @nn.compact
    def __call__(self, request: Batch, written: _Written, states: Array) -> SubwordBias:
        roles, missing = written.roles(request), written.missing(request)
        subwords = request["named"]
        due = jnp.select(
            [
                roles == Role.OPENS,
                roles == Role.LATER,
                (roles == Role.NEXT) | (roles == Role.INNER),
            ],
            [written.tokens[..., None] == 0, ~_before(missing), _before(written.last)],
            True,
        )
        cases = 2 * (len(Role) + 1)
        case = jax.nn.one_hot(2 * roles + due, cases)
        level, slope = self.param("levels", nn.initializers.zeros, (2, cases)) * _POINTER_GAIN
        rarity = jnp.log1p(subwords) / 4 - 1.5  # T5 numbers its subwords by frequency.
        unit = states * jax.lax.rsqrt((states**2).mean(-1, keepdims=True))
        by_state = nn.Dense(cases, use_bias=False, kernel_init=nn.initializers.zeros)(unit / 4)
        values = level + slope * rarity[:, None, :, None] + by_state[:, :, None]
        return SubwordBias(subwords, (values * case).sum(-1) * (missing | (roles >= Role.BANNED)))


class _Steering(nn.Module):
    width: int
    features: int

    def setup(self) -> None:
        self.table = self.param("table", nn.initializers.normal(0.02), (self.features, self.width))
        self.echo = self.param("echo", nn.initializers.zeros, (self.width,))
        self.input_cues, self.output_cues = _Cues(self.width), _Cues(self.width)
        self.pointer = _Pointer()

    def __call__(self, batch: Batch) -> Array:
        rows = jnp.stack([batch[name] for name in FEATURES], -1)
        return (jnp.take(self.table, rows, axis=0) * (rows > 0)[..., None]).sum(-2)

    def touch(self) -> None:
        """Uses every parameter, so that `init` makes them."""
        zeros = jnp.zeros((1, 1), jnp.int32)
        request, flags = dict.fromkeys(REQUEST, zeros), zeros[None] > 0
        written = _Written(zeros, zeros, zeros, flags, flags)
        self.output_cues(request, written)
        self.pointer(request, written, self.input_cues(request, written))


class SteeredT5(t5.T5):
    """Beside `ids`, a batch holds `FEATURES` and `REQUEST`, which are zeros where unused."""

    features: int
    scale: float  # The spread of the base model's embeddings.
    facts: SubwordFacts
    gain: float = INPUT_GAIN

    def setup(self) -> None:
        super().setup()
        self.steering = _Steering(self.config.width, self.features)

    @nn.nowrap
    def new_params(self, seed: int) -> dict[str, Any]:
        steering = _Steering(self.config.width, self.features, parent=None)
        return {"steering": steering.init(jax.random.key(seed), method="touch")["params"]}

    def _features(self, batch: Batch) -> Array:
        return self.gain * self.scale * self.steering(batch)

    def _writing(self, request: Batch, subwords: Array) -> _Written:
        """Returns what each subword adds to `_Written`, whether or not it stands in its place."""
        words, tokens, caseless = (jnp.asarray(x) for x in vars(self.facts).values())
        same = caseless[subwords][..., None] == caseless[request["named"]][:, None]
        return _Written(jnp.ones_like(subwords), words[subwords], tokens[subwords], same, same)

    @staticmethod
    def _in_place(request: Batch, now: Array, previous: Array) -> Array:
        return now & ((request["roles"] != Role.INNER)[:, None] | _before(previous))

    def _input_cues(self, request: Batch, written: _Written) -> Array:
        missing = written.missing(request)
        wanted = missing @ self.words(request["named"])
        wanted /= jnp.sqrt(jnp.maximum(missing.sum(-1, keepdims=True), 1))
        cues = self.scale * self.steering.input_cues(request, written)
        return self.gain * (cues + self.steering.echo * wanted)

    def _output(
        self, request: Batch, written: _Written, states: Array
    ) -> tuple[Array, SubwordBias]:
        spread = self.scale if self.config.tied else 1.0
        cues = self.steering.output_cues(request, written) / (spread * self.config.width**0.5)
        return states + cues, self.steering.pointer(request, written, states)

    def states(self, batch: Batch) -> tuple[Array, SubwordBias | None]:
        each = self._writing(batch, t5.shifted(batch["targets"]))
        example = batch.get("targets_segments", each.example)
        so_far = jnp.tril(example[:, :, None] == example[:, None]).astype(jnp.int32)
        in_place = self._in_place(batch, each.last, jnp.roll(each.last, 1, 1))
        words, tokens = (jnp.einsum("bts,bs->bt", so_far, x) for x in (each.words, each.tokens))
        written = _Written(example, words, tokens, so_far @ in_place > 0, each.last)
        return self._output(
            batch, written, self(cast(t5.T5Batch, batch), self._input_cues(batch, written))
        )

    def start(self, batch: Batch, beams: int, length: int) -> tuple[Any, Any]:
        cache, visible = super().start(cast(t5.T5Batch, batch), beams, length)
        nothing = self._writing(batch, jnp.zeros((len(visible), beams), jnp.int32))
        request = {name: batch[name] for name in REQUEST}
        return (cache, request), (visible, nothing)

    def step(self, shared: Any, own: Any, tokens: Array, position: Array) -> tuple[Array, Any, Any]:
        (cache, request), (visible, old) = shared, own
        new = self._writing(request, tokens)
        seen = old.seen | self._in_place(request, new.last, old.last)
        written = new._replace(
            words=old.words + new.words, tokens=old.tokens + new.tokens, seen=seen
        )
        x = self.words(tokens) + self._input_cues(request, written)
        states, cache, visible = self._decode(cache, visible, x, position)
        states, bias = self._output(request, written, states)
        return bias.added_to(self.logits(states)), (cache, request), (visible, written)
