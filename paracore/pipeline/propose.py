"""Step 3: the shared helpers with which each model family's own `propose.py` makes jobs."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from paracore.pipeline.pool import Pool
from paracore.search.hard_controls import HardControls
from paracore.search.text_model import Job
from paracore.text.lexical import is_content_word

Rounds = Iterable[Sequence[Job]]  # A later round is asked for only if the earlier ones fall short.

_EXCLUDED_BIAS = -6.0  # The logit bias that keeps hypotheses from starting an excluded word.
_FACT_TAGS = ("NNP", "NNPS", "CD")


def _seed(pool: Pool, turn: int) -> int:
    """The seed depends on the sentence, not on its place in the input."""
    return zlib.crc32(f"{pool.options.seed} {turn} {pool.parse.words}".encode()) >> 1


def rewordable(pool: Pool) -> list[str]:
    """Lists the content words, as the model reads them, less those that must be kept."""
    words = pool.segment.masked.sentence.words
    quoted = {words[place].lower() for places in pool.segment.quotations for place in places}
    kept = pool.model_controls.required_words() | quoted
    return [
        word
        for word, tag in zip(words, pool.parse.tags, strict=True)
        if is_content_word(word) and tag not in _FACT_TAGS and word.lower() not in kept
    ]


def ban_fields(pool: Pool, number: int) -> dict[str, Any]:
    """Returns the `Job` fields that ban one word, or no fields if the words have run out.

    Each `number` bans a different word. The least likely to be copied go first, with some noise.
    """
    words = rewordable(pool)
    if number >= len(words):
        return {}
    jitter = np.random.default_rng(_seed(pool, 0)).normal(size=len(words))
    ranks = np.argsort(np.arange(len(words)) + jitter)
    return {"bannable": frozenset(words), "ban_rank": int(ranks[number])}


def job_fields(pool: Pool, turn: int) -> dict[str, Any]:
    """Returns the `Job` fields that every model family sets in the same way."""
    controls = HardControls() if pool.options.nohard else pool.model_controls
    excluded = {p.words[0].lower() for p in controls.exclude if len(p.words) == 1}
    words = pool.segment.masked.sentence.words
    return {
        "logit_bias": {word: _EXCLUDED_BIAS for word in words if word.lower() in excluded},
        "hard_controls": controls,
        "seed": _seed(pool, turn),
        "opens_with_name": pool.parse.tags[0].startswith("NNP"),
    }
