"""Splits raw text into Penn Treebank style tokens with offsets."""

import dataclasses
import re
from collections.abc import Sequence

MAX_TOKENS = 120  # The most tokens in one sentence.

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

INVISIBLE = "\xad\u200b\u200c\u200e\u200f\u2060\u202a\u202b\u202c\u2066\u2067\u2068\u2069\ufeff"
_PLAIN_CHARACTERS = STRAIGHT_QUOTES | dict.fromkeys(map(ord, INVISIBLE))

ABBREVIATION = (
    r"(?:[^\W\d_]\.){2,}|Ph\.D\.|(?-i:[A-HJ-Z])\.(?= (?-i:[A-Z]))|No\.(?= ?[A-Z]?\d)"
    r"|(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Rev|Lt|Col|Sgt|Capt|Inc|Ltd|Corp|Co|Ave"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|vs|etc|approx|cf|viz|resp|incl|esp|Dept|Univ|Blvd)\."
    # These are words too, or end sentences, except before a number or a label such as S2.
    r"|(?:Figs?|Eqn?s?|Tabs?|Sect?|Ch|Chap|Vols?|Art|Para|Refs?|Thm|Def|App|Suppl?|Ex|pp?|ca?|al)\."
    r"(?=\s?(?:[(\[]?(?-i:[A-Z])?\d|(?-i:[A-Z][a-z]{1,4})\.\s?\S*\d))"
)
_BRACKETED = r"[(\[][^\s<>\"()\[\]]*[)\]]"  # A URL keeps only the brackets that it closes.
_ENTITY = r"&(?:[a-z]{2,8}|#x?[0-9A-Fa-f]+);"
EMOTICON = r"(?<!\S)(?:[:;]['-]?(?-i:[()DPp])|<3)(?![^\s.,!?])"
# This matches braces with all that they hold, down to four levels.
_BRACES = r"\{(?:[^{}]|" * 3 + r"\{[^{}]*\}" + r")*\}" * 3
# These spans mean something to a program, so they are never split or reworded.
VERBATIM = (
    r"(?:https?://|www\.|(?<![\w.-])(?:[\w-]+\.)+[a-z]{2,}/)"
    rf"(?:[^\s<>\"()\[\]]|{_BRACKETED})*(?:[^\s<>\".,;:!?()\[\]'”’]|{_BRACKETED})"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    # These match code, Markdown's links and emphasis, and words with an annotation.
    r"|```[^`]+```|(?<![\w`])`[^`\s](?:[^`]*[^`\s])?`(?!`)"
    r"|!?\[[^\[\]]+\]\([^()\s]+\)|(?<!\w)\*\*[^*\s][^*]*\*\*|~~[^~\s][^~]*~~"
    rf"|(?<![\w*])\*[^*\s](?:[^*]*[^*\s])?\*(?![\w*])|\[[^\[\]]+\]{_BRACES}"
    # These match TeX's commands, with their arguments, and its mathematics.
    rf"|~?\\[A-Za-z]+\*?(?:\[[^\[\]]*\]|{_BRACES})*"
    r"|(?<![\w$])\$(?!\d[\w.,]*\s+[A-Za-z]{2})[^$\s](?:[^$]*[^$\s])?\$(?!\w)"
    # These match HTML tags, entities and emoticons.
    rf"|</?[A-Za-z](?:[\w:-]*\s[^<>]*|[^<>\s]*)>|<!--[^<>]*-->|{_ENTITY}|{EMOTICON}"
    # These match format fields and variables.
    rf"|\$?{_BRACES}|(?<!\w)\$[A-Za-z_]\w+"
    r"|(?<![\w%])%(?:\(\w+\)|\d\$)?[\d.]*[sdf]\b"
    # These match flags, paths, file names, identifiers, mentions and hashtags.
    r"|(?<!\S)(?:--[A-Za-z][\w-]*(?:=\S*\w)?|-[A-Za-z](?![\w-]))"
    r"|(?<![\w/<.])(?:~|\.\.?)?/[\w.-]*\w(?:/[\w.-]*\w)*/?|\b[A-Za-z]:\\\S*\w"
    r"|(?<![\w./-])\w[\w./-]*(?<!\.)\.(?-i:[a-z][a-z0-9]{1,4})\b(?![.]\w)(?:\(\))?"
    r"|(?<![\w.])(?:[\w.]+\(\)|[^\W_]*_\w+)|(?<![\w&])[@#][A-Za-z]\w+"
)
_LETTER = r"[\w\u0300-\u036f]"
_TOKEN = re.compile(
    rf"{VERBATIM}|-[lr][rsc]b-|{ABBREVIATION}"
    rf"|(?<!\S)['’](?:s|re|ve|ll|d|m)\b"
    rf"|(?:[@#]|(?<!\S)[-−.](?=\d))?{_LETTER}+"
    rf"(?:(?:[-'’ʼ/.{INVISIBLE}]|{_ENTITY}|&(?!\w\w+;)|(?<=\d)[,:](?=\d)){_LETTER}+)*"
    r"|\.{2,}|-{2,}|[?!]+|``|''"
    rf"|[^\s{INVISIBLE}](?:[\ufe0f\U0001f3fb-\U0001f3ff\U0001f1e6-\U0001f1ff]|\u200d\S)*",
    re.IGNORECASE,
)
CLITIC = re.compile(
    r"(?<=\w)(?:n['’ʼ]t|['’ʼ](?:s|re|ve|ll|d|m))$|(?<=^can)not$|(?<=^gon|^wan)na$|(?<=^got)ta$",
    re.IGNORECASE,
)


@dataclasses.dataclass(frozen=True)
class Token:
    """A token, whose `text` is exactly the slice `start:end` of the input."""

    text: str
    start: int
    end: int


def real_bracket(word: str) -> str:
    return _BRACKET_NAMES.get(word.lower(), word)


def plain_form(word: str) -> str:
    """Returns a token with straight quotes, no invisible marks, and a real bracket for -LRB-."""
    return _PLAIN_TOKENS.get(word.lower(), word).translate(_PLAIN_CHARACTERS)


def is_word(token: str) -> bool:
    return any(character.isalnum() for character in plain_form(token))


def tokenize(text: str) -> list[Token]:
    """Splits off punctuation and clitics. Hyphenated words, numbers and URLs stay whole."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if tokens and not text[tokens[-1].end : start].strip(INVISIBLE):
            start = tokens[-1].end  # A gap between tokens would be read as a space.
        if clitic := CLITIC.search(match.group()):
            middle = match.start() + clitic.start()
            tokens.append(Token(text[start:middle], start, middle))
            start = middle
        tokens.append(Token(text[start:end], start, end))
    return tokens


def split_on_spaces(text: str) -> list[Token]:
    return [Token(match.group(), *match.span()) for match in re.finditer(r"\S+", text)]


def words_of(tokens: Sequence[Token]) -> list[str]:
    return [token.text for token in tokens]
