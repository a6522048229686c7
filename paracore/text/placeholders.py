"""Replaces tokens that a model must not or cannot write with single private-use characters."""

import collections
import dataclasses
import re
from collections.abc import Callable

from paracore.errors import InputError
from paracore.text.style import Sentence
from paracore.text.tokens import VERBATIM, plain_form

ALL = "".join(chr(0xE000 + index) for index in range(20))
PLAIN, OPENING, CLOSING = ALL[:12], ALL[12:16], ALL[16:]  # The last two kinds are paired tags.
PATTERN = re.compile(f"([{ALL}])")
_EMPTY = re.compile(f"([{OPENING}]) *[{CLOSING}]")
_VERBATIM = re.compile(VERBATIM)
_POSITIONAL = re.compile(
    r"%[\d.]*[sdf]|\{(?:[:!][^{}]*)?\}"
)  # These fields have no name or number.


@dataclasses.dataclass(frozen=True)
class Masked:
    sentence: Sentence
    originals: dict[str, str]

    def is_intact(self, output: str) -> bool:
        """Tells whether `output` keeps each placeholder's count, and tags nested and non-empty.

        Fields that a program fills by their position must also keep their order.
        """
        before, after = PATTERN.findall("".join(self.sentence.words)), PATTERN.findall(output)
        if collections.Counter(before) != collections.Counter(after):
            return False
        fields = [mark for mark in before if _POSITIONAL.fullmatch(self.originals.get(mark, ""))]
        is_in_order = fields == [mark for mark in after if mark in fields]
        emptied = set(_EMPTY.findall(output)) - set(_EMPTY.findall(self.sentence.text))
        return is_in_order and not emptied and (_is_nested(after) or not _is_nested(before))

    def restore(self, output: str) -> str:
        return PATTERN.sub(lambda match: self.originals.get(match.group(), ""), output)


def respaced(output: str) -> str:
    """Closes the spaces that decoding leaves inside a pair of tags and after an opening bracket."""
    return re.sub(rf"(?<=[{OPENING}]) | (?=[{CLOSING}])|(?<=[(\[]) (?=[{ALL}])", "", output)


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
    originals, words = dict[str, str](), list[str]()
    plain, pairs = iter(PLAIN), zip(OPENING, CLOSING, strict=True)
    for word in sentence.words:
        is_new = word not in marks or _POSITIONAL.fullmatch(word)
        if is_new and (_VERBATIM.search(word) or not can_write(plain_form(word))):
            tag = re.match(r"<(\w+)", word)
            closer = f"</{tag[1]}>" if tag else ""
            if closer in sentence.words and closer not in marks and (pair := next(pairs, None)):
                marks[word], marks[closer] = pair
                originals[marks[closer]] = closer
            elif mark := next(plain, None):
                marks[word] = mark
            else:
                raise InputError(
                    f"a sentence has more than {len(PLAIN)} different URLs, tags, symbols or words "
                    "in letters that the model cannot write"
                )
            originals[marks[word]] = word
        words.append(marks.get(word, word))
    return Masked(Sentence(tuple(words), sentence.spaces), originals)
