"""Similarity of words and sentences under a pretrained encoder: alignment and BERTScore."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from paracore.nn import bert
from paracore.nn.merging import merged
from paracore.runtime import batching, devices
from paracore.text.tokens import tokenize, words_of
from paracore.text.wordpieces import WordPieces

# Above this layer, a sentence encoder blurs its words into the sentence's meaning.
_LAYER = 4
_POOLED = (32, 256)  # The padded lengths of texts that become one vector.


@dataclasses.dataclass(frozen=True)
class Encoded:
    vectors: np.ndarray  # Unit vectors, [subwords, D], without the start and end markers.
    word_starts: np.ndarray  # The index of each word's first subword.


class WordEncoder:
    def __init__(self, model: str = bert.MINILM):
        self.model, self.name = model, f"{model}@{_LAYER}"
        whole, params = bert.load_encoder(model)
        self._whole = whole
        self._network = bert.Bert(
            dataclasses.replace(whole.config, layers=min(_LAYER, whole.config.layers))
        )
        self._tokenizer = bert.load_tokenizer(model)
        self._subwords = WordPieces(self._tokenizer)
        params = merged(params, {}, "float32", model)  # The cached copy is mapped, never read in.
        self._weights = devices.replicate(params)
        self._run = batching.BatchedFunction(self._vectors, identity=f"vectors {self._network!r}")
        self._embedding = params["words"]["embedding"]
        self._static = functools.lru_cache(maxsize=20_000)(self._static_vector)

    def _vectors(self, params: Any, batch: dict[str, jax.Array]) -> jax.Array:
        states: Any = self._network.apply({"params": params}, batch["ids"], batch["slots"] > 0)
        return states[-1] / jnp.linalg.norm(states[-1], axis=-1, keepdims=True)

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Encoded]:
        """Returns contextual vectors for non-empty sentences. Repeats are encoded once."""
        examples = {tuple(words): self._subwords.encode(words) for words in sentences}
        results = self._run(self._weights, list(examples.values()))
        encoded = {}
        for (words, example), vectors in zip(examples.items(), results, strict=True):
            slots = example["slots"][1:-1]
            starts = np.flatnonzero(np.diff(slots, prepend=0))
            encoded[words] = Encoded(vectors[1 : len(slots) + 1], starts)
        return [encoded[tuple(words)] for words in sentences]

    def bertscores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Returns the BERTScore of each pair of texts. An empty text counts as one stray symbol."""
        encoded = self.encode(
            [words_of(tokenize(text)) or ["*"] for pair in pairs for text in pair]
        )
        return [bertscore(a, b) for a, b in zip(encoded[::2], encoded[1::2], strict=True)]

    @functools.cached_property
    def _pooled(self) -> batching.BatchedFunction:
        def pooled(params: Any, batch: dict[str, jax.Array]) -> jax.Array:
            is_real = batch["slots"] > 0
            states: Any = self._whole.apply({"params": params}, batch["ids"], is_real)
            return (states[-1] * is_real[..., None]).sum(1)

        return batching.BatchedFunction(pooled, 1024, _POOLED, f"pooled {self._whole!r}")

    def sentence_vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Returns a unit vector for each text: the last layer's mean over its first subwords."""
        encoded = (self._tokenizer.encode(text).ids[: _POOLED[-1]] for text in texts)
        examples = [{"ids": ids, "slots": [1] * len(ids)} for ids in encoded]
        vectors = np.reshape(self._pooled(self._weights, examples), (-1, len(self._centre)))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def knows(self, word: str) -> bool:
        """Tells whether a word is common enough to be a single subword."""
        return len(self._tokenizer.encode(word, add_special_tokens=False).ids) == 1

    @functools.cached_property
    def _centre(self) -> np.ndarray:
        return self._embedding.mean(0)

    def _static_vector(self, word: str) -> np.ndarray:
        vector = self._embedding[self._subwords.encode([word])["ids"][1:-1]].mean(0) - self._centre
        return vector / np.linalg.norm(vector)

    def static_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Returns unit vectors from the input embeddings alone, in place of GloVe and word2vec."""
        return np.stack(list(map(self._static, words)))

    @functools.cached_property
    def _whole_words(self) -> tuple[list[str], np.ndarray]:
        words = sorted(w for w in self._tokenizer.get_vocab() if w.isalpha() and w.isascii())
        return words, np.stack(list(map(self._static_vector, words)))

    def neighbours(self, word: str, count: int) -> list[str]:
        """Returns the nearest words by `static_vectors`, except those that begin as `word` does."""
        words, vectors = self._whole_words
        nearest = (
            words[index] for index in np.argsort(-vectors @ self._static(word))[: 10 * count]
        )
        return [other for other in nearest if other[:4] != word.lower()[:4]][:count]


def word_similarity(a: Encoded, b: Encoded) -> np.ndarray:
    """Returns the highest cosine between each two words' subwords, as [words of a, words of b]."""
    by_row = np.maximum.reduceat(a.vectors @ b.vectors.T, a.word_starts, axis=0)
    return np.maximum.reduceat(by_row, b.word_starts, axis=1)


def bertscore(a: Encoded, b: Encoded) -> float:
    """Returns BERTScore F1, with no IDF weights and no rescaling."""
    cosines = a.vectors @ b.vectors.T
    recall, precision = cosines.max(1).mean(), cosines.max(0).mean()
    return float(2 * precision * recall / (precision + recall))
