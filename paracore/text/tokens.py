"""Raw text to Penn Treebank style tokens with offsets, and to sentences."""

import dataclasses
import itertools
import re
from collections.abc import Sequence

_BRACKET_NAMES = {
    "-lrb-": "(",
    "-rrb-": ")",
    "-lsb-": "[",
    "-rsb-": "]",
    "-lcb-": "{",
    "-rcb-": "}",
}
_PLAIN_TOKENS = {**_BRACKET_NAMES, "``": '"', "''": '"', "`": "'"}
STRAIGHT_QUOTES = str.maketrans("“”„‘’ʼ", "\"\"\"'''")

_ABBREVIATION = (
    r"(?:[^\W\d_]\.){2,}|Ph\.D\.|(?-i:[A-HJ-Z])\.(?= (?-i:[A-Z]))|No\.(?= ?\d)"
    r"|(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Rev|Lt|Col|Sgt|Capt|Inc|Ltd|Corp|Co|Ave"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|vs|etc|approx|cf)\."
)
_BRACKETED = r"[(\[][^\s<>\"()\[\]]*[)\]]"  # A URL keeps only the brackets that it closes.
# Spans that mean something to a program, and so are never split or reworded.
VERBATIM = (
    r"(?:https?://|www\.|(?<![\w.-])(?:[\w-]+\.)+[a-z]{2,}/)"
    rf"(?:[^\s<>\"()\[\]]|{_BRACKETED})*(?:[^\s<>\".,;:!?()\[\]'”’]|{_BRACKETED})"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    r"|(?<!`)`[^`\s](?:[^`]*[^`\s])?`(?!`)"
    r"|</?[A-Za-z][^<>]*>"
    r"|\{\{[^{}]*\}\}|\{[^{}\s]*\}"
)
_LETTER = r"[\w\u0300-\u036f]"
_TOKEN = re.compile(
    rf"{VERBATIM}|-[lr][rsc]b-|{_ABBREVIATION}"
    rf"|(?<!\S)['’](?:s|re|ve|ll|d|m)\b"
    rf"|(?:[@#]|(?<!\S)[-−.](?=\d))?{_LETTER}+(?:(?:[-'’ʼ&/.]|(?<=\d)[,:](?=\d)){_LETTER}+)*"
    r"|\.{2,}|-{2,}|[?!]+|``|''"
    r"|\S(?:[\ufe0f\U0001f3fb-\U0001f3ff\U0001f1e6-\U0001f1ff]|\u200d\S)*",
    re.IGNORECASE,
)
CLITIC = re.compile(
    r"(?<=\w)(?:n['’ʼ]t|['’ʼ](?:s|re|ve|ll|d|m))$|(?<=^can)not$|(?<=^gon|^wan)na$|(?<=^got)ta$",
    re.IGNORECASE,
)
_CLOSERS = frozenset("\"'”’)]")


@dataclasses.dataclass(frozen=True)
class Token:
    """`text` is exactly the slice `start:end` of the input."""

    text: str
    start: int
    end: int


def plain_form(word: str) -> str:
    """A token with straight quotes, and real brackets for the treebank's names for them."""
    return _PLAIN_TOKENS.get(word.lower(), word).translate(STRAIGHT_QUOTES)


def is_word(token: str) -> bool:
    return any(character.isalnum() for character in plain_form(token))


def tokenize(text: str) -> list[Token]:
    """Splits off punctuation and clitics. Hyphenated words, numbers and URLs stay whole."""
    tokens = []
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if clitic := CLITIC.search(match.group()):
            middle = start + clitic.start()
            tokens.append(Token(text[start:middle], start, middle))
            start = middle
        tokens.append(Token(text[start:end], start, end))
    return tokens


def split_on_spaces(text: str) -> list[Token]:
    return [Token(match.group(), *match.span()) for match in re.finditer(r"\S+", text)]


def words_of(tokens: Sequence[Token]) -> list[str]:
    return [token.text for token in tokens]


def split_sentences(tokens: Sequence[Token]) -> list[Sequence[Token]]:
    """Cuts after a stop and its closing quotes, where a space and a capital follow.

    Text with no capitals needs none, unless it is pre-tokenised and so a sentence already.
    """
    attached = any(b.text == "." and a.end == b.start for a, b in itertools.pairwise(tokens))
    caseless = attached and "".join(words_of(tokens)).islower()
    sentences, start, stopped = [], 0, False
    for index, token in enumerate(tokens):
        spaced = index > 0 and token.start > tokens[index - 1].end
        opening = "".join(words_of(tokens[index : index + 2])).lstrip("\"'“‘([")
        if stopped and spaced and (opening[:1].isupper() or (caseless and opening[:1].isalpha())):
            sentences.append(tokens[start:index])
            start = index
        closes = stopped and not spaced and token.text in _CLOSERS
        stopped = closes or token.text == "." or token.text[0] in "?!"
    return [*sentences, tokens[start:]] if tokens else []
