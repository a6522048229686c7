"""Replaces tokens that a model must not or cannot write with single private-use characters."""

import collections
import dataclasses
import re
from collections.abc import Callable

from paracore.errors import InputError
from paracore.text.style import Sentence
from paracore.text.tokens import SYMBOL, VERBATIM, plain_form

ALL = "".join(chr(0xE000 + index) for index in range(20))
PLAIN, OPENING, CLOSING = ALL[:12], ALL[12:16], ALL[16:]  # The last two kinds are paired tags.
PATTERN = re.compile(f"([{ALL}])")
_EMPTY = re.compile(f"([{OPENING}]) *[{CLOSING}]")
_VERBATIM = re.compile(VERBATIM)


@dataclasses.dataclass(frozen=True)
class Masked:
    sentence: Sentence
    originals: dict[str, str]

    def is_intact(self, output: str) -> bool:
        """Tells whether `output` keeps each placeholder's count, and tags nested and non-empty."""
        before, after = PATTERN.findall("".join(self.sentence.words)), PATTERN.findall(output)
        same = collections.Counter(before) == collections.Counter(after)
        emptied = set(_EMPTY.findall(output)) - set(_EMPTY.findall(self.sentence.text))
        return same and not emptied and (_is_nested(after) or not _is_nested(before))

    def respaced(self, output: str) -> str:
        """Spaces placeholders and symbols as the source does."""
        source = self.sentence.text
        for symbol in set(SYMBOL.findall(source)):
            if source.count(symbol) == len(re.findall(rf" \{symbol}(?![^ .,])", source)):
                output = re.sub(rf"(?<=\w)(?=\{symbol})|(?<=\{symbol})(?=\w)", " ", output)
        for match in PATTERN.finditer(source):
            mark = match.group()
            left, right = source[: match.start()][-1:], source[match.end() :][:1]
            if mark in CLOSING:
                output = re.sub(f" ?{mark}", f" {mark}" if left == " " else mark, output)
            elif left.strip():
                output = output.replace(f"{left} {mark}", left + mark)
            if mark in OPENING and right != " ":
                output = output.replace(f"{mark} ", mark)
        return output

    def restore(self, output: str) -> str:
        return PATTERN.sub(lambda match: self.originals.get(match.group(), ""), output)


def _is_nested(marks: list[str]) -> bool:
    stack: list[str] = []
    for mark in marks:
        if mark in OPENING:
            stack.append(CLOSING[OPENING.index(mark)])
        elif mark in CLOSING and (not stack or stack.pop() != mark):
            return False
    return not stack


def mask(sentence: Sentence, can_write: Callable[[str], bool]) -> Masked:
    """Replaces each URL, code span, tag, field and unwritable token with one placeholder."""
    marks: dict[str, str] = {}
    plain, pairs = iter(PLAIN), zip(OPENING, CLOSING, strict=True)
    for word in sentence.words:
        if word in marks or not (_VERBATIM.search(word) or not can_write(plain_form(word))):
            continue
        tag = re.match(r"<(\w+)", word)
        closer = f"</{tag[1]}>" if tag else ""
        if closer in sentence.words and closer not in marks and (pair := next(pairs, None)):
            marks[word], marks[closer] = pair
        elif mark := next(plain, None):
            marks[word] = mark
        else:
            raise InputError(
                f"a sentence has more than {len(PLAIN)} different URLs, tags, symbols or words "
                "in letters that the model cannot write"
            )
    words = tuple(marks.get(word, word) for word in sentence.words)
    return Masked(Sentence(words, sentence.spaces), {mark: word for word, mark in marks.items()})
