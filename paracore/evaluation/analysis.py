"""Cached parses, BERTScores and orders of texts. The parser and encoder load only if needed."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from paracore.errors import InputError
from paracore.judging import similarity
from paracore.pipeline.tools import Tools
from paracore.runtime.batching import chunks
from paracore.syntax import orders
from paracore.syntax.parser import Parse
from paracore.syntax.templates import Template
from paracore.text.style import Style
from paracore.text.tokens import MAX_TOKENS, Token, tokenize, words_of

K = TypeVar("K")
V = TypeVar("V")
TextPair = tuple[str, str]

_BLOCK = 2000  # The most texts or pairs whose vectors are in memory at once.


def _tokens(text: str) -> list[Token]:
    """Tokenises a text as one sentence. An empty text becomes a single stray symbol."""
    tokens = Style.of(text).tokenize(text) or tokenize("*")
    if len(tokens) > MAX_TOKENS:
        raise InputError(
            f"the text that opens {text[:40]!r} has {len(tokens)} tokens, and the limit for the "
            f"metrics that parse is {MAX_TOKENS}; leave it out, or name other --metrics"
        )
    return tokens


def _kept(known: dict[K, V], keys: Iterable[K], find: Callable[[list[K]], list[V]]) -> list[V]:
    keys = list(keys)
    new = [key for key in dict.fromkeys(keys) if key not in known]
    for block in chunks(new, _BLOCK):
        known.update(zip(block, find(block), strict=True))
    return [known[key] for key in keys]


class Analysis:
    def __init__(self, tools: Tools):
        self.tools = tools
        self._parses: dict[str, Parse] = {}
        self._bertscores: dict[TextPair, float] = {}
        self._orders: dict[TextPair, orders.Order] = {}

    def parses(self, texts: Iterable[str]) -> list[Parse]:
        return _kept(self._parses, texts, lambda t: self.tools.parser.parse(list(map(_tokens, t))))

    def trees(self, texts: Iterable[str]) -> list[Template]:
        """Returns each text's tree without its words. An empty text's tree is a bare root."""
        texts = list(texts)
        both = zip(texts, self.parses(texts), strict=True)
        return [Template.of(parse.tree) if text else Template("ROOT") for text, parse in both]

    def bertscores(self, pairs: Iterable[TextPair]) -> list[float]:
        """Returns each pair's BERTScore, which is 0 if either text is empty."""

        def find(new: Sequence[TextPair]) -> list[float]:
            scores = self.tools.encoder.bertscores(new)
            return [score if all(pair) else 0.0 for pair, score in zip(new, scores, strict=True)]

        return _kept(self._bertscores, pairs, find)

    def greedy_match(self, a: str, b: str) -> float:
        """Returns GSM: each word's best cosine with the other text's words, averaged both ways."""
        ours, theirs = (self.tools.encoder.static_vectors(words_of(_tokens(t))) for t in (a, b))
        cosines = ours @ theirs.T
        return float(cosines.max(0).mean() + cosines.max(1).mean()) / 2

    def orders(self, pairs: Iterable[TextPair], phrasal: bool = False) -> list[orders.Order]:
        """Returns the order of each first text's tokens in the second; pseudo-gold by default."""

        def find(new: Sequence[TextPair]) -> list[orders.Order]:
            texts = [words_of(_tokens(text)) for pair in new for text in pair]
            encoded = self.tools.encoder.encode(texts)
            matrices = map(similarity.word_similarity, encoded[::2], encoded[1::2])
            return [
                orders.phrasal(p.words, p.heads, m) if phrasal else orders.pseudo_gold(p.heads, m)
                for p, m in zip(self.parses(source for source, _ in new), matrices, strict=True)
            ]

        return _kept({} if phrasal else self._orders, pairs, find)
