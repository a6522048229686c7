"""Finds the sentences of a block that are worth rewording, as spans of its source."""

import html
import re
from collections.abc import Iterator

from paracore.text.sentences import sentence_spans
from sowreap.rewriting.syntax import CLOSERS, Block, Mark, Place, Role, Span, partners

_FEWEST_WORDS = 3
_FEWEST_WITHOUT_STOP = 8  # Items often lack a stop, but a short one is only a label.
_STOPPED = re.compile(rf"[.?!…]{CLOSERS} ?$")
_MINOR_WORD = re.compile(r"an?|and|as|at|by|for|from|in|of|on|or|the|to|with")
_WORD = re.compile(r"[^\W\d_][\w'’-]*")


def _label_end(block: Block, marks: list[Mark]) -> int:
    """Returns where the prose starts, after a run-in heading or a label such as `**Note:**`."""
    if not marks or marks[0].start > 0 or marks[0].role is Role.BREAK:
        return 0
    first = marks[0]
    last = partners(marks).get(first, first)
    inner, rest = block.source[first.end : last.start].rstrip("*_"), block.source[last.end :]
    separator = r":\s" if block.place is Place.PARAGRAPH else r":\s|\s+[-–—]+\s"
    if match := re.match(separator, rest):
        return last.end + match.end()
    is_bold = "b" in (mark.name for mark in marks[:2] if mark.start <= first.end)
    is_finished = inner.endswith((".", "?", "!")) or re.match(r"\.\s|[ \t]*[\r\n]\s*[A-Z]", rest)
    if inner.endswith(":") or (is_bold and is_finished and rest):
        return last.end + rest.startswith(".")
    return 0


def _reading(mark: Mark, before: str, after: str) -> str:
    """Returns what the sentence splitter sees in the place of a mark."""
    if mark.role is Role.BREAK:
        return "\t"
    if mark.role is not Role.KEPT or mark.name == "note":
        return ""
    if mark.name == "word":
        return html.unescape(mark.text.replace("\\", ""))
    if mark.name != "ref":
        return "`x`"
    goes_on = before.endswith(" ") and after.lstrip()[:1].islower()  # As in `et al. [3] show`.
    return "" if _STOPPED.search(before) and not goes_on else "x"


def _view(source: str, marks: list[Mark], start: int) -> tuple[str, list[Span]]:
    """Returns a block as one line without markup, and the source span of each character."""
    characters: list[str] = []
    spans: list[Span] = []
    mark_at = {mark.start: mark for mark in marks}
    while start < len(source):
        if mark := mark_at.get(start):
            before, end = "".join(characters[-8:]), mark.end
            reading = _reading(mark, before, source[end : end + 40])
        elif source[start] in " \t\r\n":
            reading, end = "" if characters[-1:] == [" "] else " ", start + 1
        else:
            reading, end = source[start], start + 1
        characters += reading
        spans += [(start, end)] * len(reading)
        start = end
    return "".join(characters), spans


def _is_sentence(text: str, place: Place, follows_break: bool) -> bool:
    """Tells a sentence from a label, a heading in title case, or a part of a longer sentence."""
    words = _WORD.findall(text)
    is_title = all(word[0].isupper() or _MINOR_WORD.fullmatch(word) for word in words)
    if len(words) < _FEWEST_WORDS or is_title:
        return False
    if text[0].islower() and words[0].islower() and (follows_break or place is not Place.PARAGRAPH):
        return False
    if _STOPPED.search(text) or text.endswith(":"):
        return True
    is_open = text.endswith((",", ";")) or words[-1] in ("and", "or")
    return place is Place.ITEM and len(words) >= _FEWEST_WITHOUT_STOP and not is_open


def _with_pairs(start: int, end: int, pairs: dict[Mark, Mark]) -> Span:
    """Widens a span over the marks at its edges whose partners are inside it."""
    for opening, closing in pairs.items():  # An inner pair comes before the one around it.
        if opening.end == start and closing.end <= end:
            start = opening.start
        elif closing.start == end and opening.start >= start:
            end = closing.end
    return start, end


def spans(block: Block, marks: list[Mark]) -> Iterator[Span]:
    """Yields each sentence, without the notes that trail it or a pair that wraps all of it."""
    view, sources = _view(block.source, marks, _label_end(block, marks))
    if not _WORD.search(view):
        return
    pairs, done = partners(marks), 0
    for first, last in sentence_spans(view):
        text, follows_break = view[first:last], view[:first].rstrip(" ").endswith("\t")
        if "\t" in text or not _is_sentence(text, block.place, follows_break):
            continue
        start, end = _with_pairs(sources[first][0], sources[last - 1][1], pairs)
        if start >= done:  # Two sentences could meet inside one kept word.
            yield start, end
            done = end
