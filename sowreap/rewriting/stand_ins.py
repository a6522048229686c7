"""Swaps a sentence's marks for the tags and fields that the pipeline keeps, and swaps them back."""

import collections
import dataclasses
import html
import itertools
import re

from sowreap.rewriting.syntax import SPACES, Mark, Role, partners

_MOST_PAIRS = 4  # The models know this many pairs of tags. Any further pair is kept whole.
_SPARE_TAGS = ("u", "em", "q")
_SHORT_CODE = re.compile(r"`(?=.{1,40}`$)[^`\s]+(?: [^`\s]+)*`")  # It can stand for itself.
_STOP = re.compile(r"[.?!:…]*$")


@dataclasses.dataclass(frozen=True)
class StandIns:
    """A sentence as the models read it."""

    text: str
    originals: dict[str, str]  # The source behind each stand-in.
    attached: set[str]  # The stand-ins, such as footnote marks, that cling to the word before.
    last_notes: str  # The footnote marks before the final stop, which the models never see.

    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.originals)) or "(?!)")

    def prose(self) -> list[str]:
        """Returns the pieces of the text between the stand-ins."""
        return self._pattern().split(self.text)

    def restore(self, output: str) -> str | None:
        """Returns a paraphrase with its markup, or None if it has lost or repeated a stand-in."""
        pattern, output = self._pattern(), SPACES.sub(" ", output).strip()
        counts = [collections.Counter(pattern.findall(text)) for text in (self.text, output)]
        if counts[0] != counts[1] or output.startswith(tuple(self.attached)):
            return None
        for stand_in in self.attached:
            output = output.replace(f" {stand_in}", stand_in)
        output = pattern.sub(lambda match: self.originals[match.group()], output)
        return _STOP.sub(lambda stop: self.last_notes + stop.group(), output, count=1)


class _Names:
    """Gives out short stand-ins. Marks that are written alike share one."""

    def __init__(self, sentence: str):
        self.originals: dict[str, str] = {}
        self._sentence = sentence
        self._fields: dict[str, str] = {}
        self._tags: dict[tuple[str, str], str] = {}

    def field(self, source: str, name: str) -> str:
        if source not in self._fields:
            numbered = (f"{{{name}{number}}}" for number in itertools.count(2))
            options = itertools.chain([f"{{{name}}}"], numbered)
            free = next(x for x in options if x not in self.originals and x not in self._sentence)
            self._fields[source] = source if _SHORT_CODE.fullmatch(source) else free
            self.originals[self._fields[source]] = source
        return self._fields[source]

    def tag(self, opening: Mark, closing: Mark) -> str | None:
        pair = opening.text, closing.text
        if pair not in self._tags and len(self._tags) < _MOST_PAIRS:
            name = next(x for x in (opening.name, *_SPARE_TAGS) if x not in self._tags.values())
            self._tags[pair] = name
            self.originals |= {f"<{name}>": opening.text, f"</{name}>": closing.text}
        return self._tags.get(pair)


def _can_stand_in(marks: list[Mark]) -> bool:
    """A pair may not run on into another sentence, nor may a stand-in hide a quotation mark."""
    steps = ((mark.role is Role.OPEN) - (mark.role is Role.CLOSE) for mark in marks)
    depths = [0, *itertools.accumulate(steps)]
    words = html.unescape("".join(mark.text for mark in marks if mark.name == "word"))
    return min(depths) == depths[-1] == 0 and not re.search('["“”]', words)


def stand_ins(source: str, marks: list[Mark], start: int, end: int) -> StandIns | None:
    """Prepares the sentence `source[start:end]`, or returns None if its markup rules that out."""
    marks = [mark for mark in marks if start <= mark.start < end]
    if not _can_stand_in(marks):
        return None
    stop = "".join(_STOP.findall(source, marks[-1].end if marks else start, end))
    body_end = notes_end = end - len(stop)
    while marks and marks[-1].name == "note" and marks[-1].end == body_end:
        body_end = marks.pop().start
    names, pairs = _Names(source[start:end]), partners(marks)
    parts, closers, attached = list[str](), dict[Mark, str](), set[str]()
    for mark in marks:
        if mark.start < start:  # It is inside a pair that was kept whole.
            continue
        parts.append(SPACES.sub(" ", source[start : mark.start]))
        start = mark.end
        if mark.role is Role.CLOSE:
            parts.append(closers[mark])
        elif mark.role is Role.KEPT:
            parts.append(names.field(mark.text, mark.name))
            if mark.name == "note":
                attached.add(parts[-1])
        elif tag := names.tag(mark, pairs[mark]):
            parts.append(f"<{tag}>")
            closers[pairs[mark]] = f"</{tag}>"
        else:
            start = pairs[mark].end
            parts.append(names.field(source[mark.start : start], "phrase"))
    parts.append(SPACES.sub(" ", source[start:body_end]))
    return StandIns("".join(parts) + stop, names.originals, attached, source[body_end:notes_end])
