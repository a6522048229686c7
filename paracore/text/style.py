"""Writing styles. Models read natural text, and outputs are put back into the input's style."""

import dataclasses
import re
from collections.abc import Sequence

from paracore.text import tokens as tokenizer
from paracore.text.tokens import Token, plain_form, words_of

_SPACED_MARK = re.compile(r"\S (?:[,.;?!](?: |$)|n't\b|'(?:s|re|ve|ll|d|m)\b)", re.IGNORECASE)
_JOINED_MARK = re.compile(
    r"\w[,;?!](?: |$)|(?:\w{2}|\d)\.$|\w'(?:s|re|ve|ll|d|m)\b|\wn't\b|\(\w[^()]*\w\)", re.I
)
_HUGS_LEFT = re.compile(r"[,.;:?!%)\]}…]+")
_HUGS_RIGHT = frozenset("([{$£€#")


def is_pretokenized(text: str) -> bool:
    """Tells whether punctuation and clitics stand apart, as in `she did n't go , so we left .`"""
    return bool(_SPACED_MARK.search(text)) and not _JOINED_MARK.search(text.strip())


def _needs_no_capital(text: str) -> bool:
    """Tells whether a finished sentence opens with code or a number, which shows no habit."""
    text = text.strip()
    opening = re.match(tokenizer.VERBATIM, text) or re.match(r"[$£€]?\d", text)
    return bool(opening) and text.endswith((".", "?", "!"))


def natural_spaces(words: Sequence[str]) -> list[bool]:
    """Returns, for each token, whether ordinary writing puts a space before it."""
    spaces, quotes_open, previous, hugging = [], {'"': False, "'": False}, "", True
    for word in words:
        plain = plain_form(word)
        opens = False
        if plain in quotes_open:
            possessive = plain == "'" and previous.endswith("s")
            opens = word in ("``", "`", "“", "‘") or not (
                word in ("''", "”", "’") or quotes_open[plain] or possessive
            )
            quotes_open[plain] = opens
        clitic = tokenizer.CLITIC.search(previous + plain)
        attached = clitic is not None and clitic.group() == plain
        closes = plain in quotes_open and not opens
        spaces.append(not (hugging or attached or closes or _HUGS_LEFT.fullmatch(plain)))
        previous, hugging = plain, opens or plain in _HUGS_RIGHT
    return spaces


def join(words: Sequence[str], spaces: Sequence[bool]) -> str:
    pairs = zip(words, spaces, strict=True)
    return "".join(f" {word}" if space else word for word, space in pairs).strip()


@dataclasses.dataclass(frozen=True)
class Style:
    pretokenized: bool = False
    lowercase: bool = False
    double_quotes: tuple[str, str] = ('"', '"')
    apostrophe: str = "'"
    named_brackets: bool = False

    @classmethod
    def of(cls, text: str) -> "Style":
        prose = re.sub(tokenizer.VERBATIM, "x", text)
        quotes = ("``", "''") if re.search("``|''", prose) else ('"', '"')
        pretokenized = is_pretokenized(prose)
        return cls(
            pretokenized=pretokenized,
            lowercase=prose == prose.lower() and (pretokenized or not _needs_no_capital(text)),
            double_quotes=("“", "”") if re.search("[“”]", prose) else quotes,
            apostrophe="’" if "’" in prose else "'",
            named_brackets="-lrb-" in prose.lower(),
        )

    def tokenize(self, text: str) -> list[Token]:
        return tokenizer.split_on_spaces(text) if self.pretokenized else tokenizer.tokenize(text)

    def spaces(self, tokens: Sequence[Token]) -> list[bool]:
        """Returns, for each token, whether a space comes before it in the text's natural form."""
        if self.pretokenized:
            return natural_spaces(words_of(tokens))
        return [i > 0 and token.start > tokens[i - 1].end for i, token in enumerate(tokens)]

    def apply(self, text: str) -> str:
        """Rewrites natural text with straight quotes in this style."""
        text = re.sub(r'(?<![^\s(\[])"(?=\S)', self.double_quotes[0], text)
        text = text.replace('"', self.double_quotes[1])
        if self.apostrophe != "'":
            text = re.sub(r"(?<![^\s(\[“])'", "‘", text).replace("'", self.apostrophe)
        if self.pretokenized:
            text = " ".join(words_of(tokenizer.tokenize(text)))
        if self.named_brackets:
            text = text.replace("(", "-LRB-").replace(")", "-RRB-")
        return text.lower() if self.lowercase else text


@dataclasses.dataclass(frozen=True)
class Sentence:
    """A sentence's tokens, with the spacing of its natural form."""

    words: tuple[str, ...]
    spaces: tuple[bool, ...]

    @classmethod
    def of(cls, text: str) -> "Sentence":
        style = Style.of(text)
        return cls.from_tokens(style.tokenize(text), style)

    @classmethod
    def from_tokens(cls, tokens: Sequence[Token], style: Style) -> "Sentence":
        return cls(tuple(words_of(tokens)), tuple(style.spaces(tokens)))

    @property
    def text(self) -> str:
        return join([plain_form(word) for word in self.words], self.spaces)

    def lower(self) -> "Sentence":
        return Sentence(tuple(word.lower() for word in self.words), self.spaces)


def capitalised(text: str) -> str:
    """Capitalises the first word, unless it is a placeholder or has a capital, as `iPhone` does."""
    first = re.search(r"[\w\ue000-\ue00b]+", text)
    if not first or not first.group().islower():
        return text
    return text[: first.start()] + first.group().capitalize() + text[first.end() :]
