"""CPGN's LSTM, with a short path from each of length, inclusion and exclusion to its output."""

import jax.numpy as jnp
from flax import linen as nn

from cpgn_jax.constraints import Exclude, Include, Length
from cpgn_jax.progress import OWED_FIELDS, Progress, Role, Spelling, at, progressed
from paracore.nn.copy_lstm import Batch, CopyLstm, mixed
from paracore.nn.layers import MASKED, Array, Dense
from paracore.text.vocabulary import PAD

_FEWEST_LEFT, _MOST_LEFT = -1, 40  # The countdown tells no numbers of words apart beyond these.
_PENALTY_GAIN = 10.0  # Adam moves every weight at one pace, and a penalty has many nats to go.


class HelpedLstm(CopyLstm):
    """It has parameters for a help only if the constraint is among its channels."""

    spelling: Spelling

    def setup(self) -> None:
        super().setup()
        c, init = self.config, self.words.embedding_init
        self.to_words, self.pointer = Dense(c.word_width), Dense(1)
        self.word_bias = self.param("word_bias", nn.initializers.zeros, (c.vocab_size,))
        self.marks = nn.Embed(1, c.width, embedding_init=init)
        if self._has(Exclude.name):
            self.penalties = self.param("penalties", nn.initializers.zeros, (2,))
        self.roles = nn.Embed(2 ** len(Role), c.symbol_width, embedding_init=init)
        self.left = nn.Embed(_MOST_LEFT - _FEWEST_LEFT + 2, c.symbol_width, embedding_init=init)

    def _has(self, name: str) -> bool:
        return any(channel.name == name for channel in self.config.channels)

    def _marked(self, states: Array, batch: Batch) -> Array:
        if not self._has(Exclude.name):
            return states
        return states + batch["marks"][..., None] * self.marks.embedding

    def _request(self, batch: Batch) -> Batch:
        request = {name: batch[name] for name in (*OWED_FIELDS, "banned", "banned_starts")}
        return request | {"wanted": batch["wanted"][:, :1]}

    def _first_progress(self, batch: Batch) -> Progress:
        return Progress.first(batch)

    def _progressed(self, request: Batch, progress: Progress, tokens: Array) -> Progress:
        return progressed(self.spelling, request, progress, tokens)

    def _cues(self, request: Batch, progress: Progress) -> list[Array]:
        cues = []
        if self._has(Include.name):
            cues.append(self.words(at(request["owed"], progress.paid)))
            cues.append(self.roles(at(request["owed_roles"], progress.paid)))
        if self._has(Length.name):  # Row 0 says that no length is wanted.
            left = (request["wanted"] - progress.words).clip(_FEWEST_LEFT, _MOST_LEFT)
            cues.append(self.left(jnp.where(request["wanted"] > 0, 1 + left - _FEWEST_LEFT, 0)))
        return cues

    def _logits(self, seen: Array, rows: Array | None) -> Array:
        """Reads every context and cue, and scores each subword by its input embedding."""
        hidden = self.drop(self.to_words(seen), rows) * self.config.word_width**-0.5
        return self.words.attend(hidden) + self.word_bias

    def _bias(self, request: Batch, progress: Progress) -> Array | None:
        """Returns learnt penalties for starting a banned word, and for ending a word on one."""
        if not self._has(Exclude.name):
            return None
        every, banned = jnp.arange(self.config.vocab_size), request["banned"][:, None]
        starts = (request["banned_starts"][..., None] == every).any(1) & (every != PAD)
        is_on_ban = ((progress.word[..., None] == banned) & (banned > 0)).any(-1)
        ends = is_on_ban[..., None] & ~jnp.array(self.spelling.extends)
        for_start, for_end = _PENALTY_GAIN * self.penalties
        return -for_start * starts[:, None] - for_end * ends

    def _pointed(
        self, request: Batch, progress: Progress, seen: Array, subwords: Array, log_probs: Array
    ) -> Array:
        """Moves a learnt share of the probability to the owed subword, if there is one."""
        if not self._has(Include.name):
            return log_probs
        owed = at(request["owed"], progress.paid)[..., None]
        gate = jnp.where(owed == PAD, MASKED, self.pointer(seen))
        return mixed(gate, (subwords == owed).astype(log_probs.dtype), log_probs)
