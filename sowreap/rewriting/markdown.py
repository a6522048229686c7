"""Finds the prose of a Markdown document, and tells whether two have the same structure."""

import collections
import dataclasses
import functools
import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from sowreap.rewriting import inline
from sowreap.rewriting.syntax import Block, Mark, Place, block_of, line_spans

# Site generators read these regions as data or code, though CommonMark sees paragraphs.
_FOREIGN = re.compile(
    r"\A\s*\+\+\+\s.*?[\r\n]\+\+\+"
    r"|\A\s+---\s+[\w-]+:.*?[\r\n]---"
    r"|\{%-? *(highlight|raw|comment)\b.*?\{%-? *end\1"
    r"|\{\{< *highlight\b.*?\{\{< */highlight",
    re.DOTALL,
)
# These open MDX's statements, Pandoc's title, a table with no header, and a tab of MkDocs.
_NOT_PROSE = re.compile(r"(?:import|export) |% |\||\+[-=]{3}|=== \"")
_TASK_BOX = re.compile(r"\[[ xX]\][ \t]+")
_FOOTNOTE_LABEL = re.compile(r"\[\^[^\]]+\]:[ \t]*")


def _new_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(amsmath_plugin).use(admon_plugin).use(deflist_plugin)
    parser.use(footnote_plugin, move_to_end=False, always_match_refs=True)
    return parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)


@functools.cache
def _parser() -> MarkdownIt:
    return _new_parser()


@functools.cache
def _mark_parser() -> MarkdownIt:
    return _new_parser().use(inline.keep_sources)


def _identity(token: Token) -> tuple[str, ...]:
    content = "" if token.type == "inline" else token.content
    label = token.meta.get("label", "")
    return token.type, token.markup, token.info, str(token.attrs), str(label), content


class Markdown:
    """A document in CommonMark, with the usual extensions."""

    def __init__(self, text: str):
        self._text, self._lines = text, line_spans(text)
        self._definitions: dict[str, Any] = {}
        foreign = [match.span() for match in _FOREIGN.finditer(text)]
        self.blocks = [
            block
            for block in self._blocks(_parser().parse(text, self._definitions))
            if not any(a < block.start + len(block.source) and block.start < b for a, b in foreign)
        ]

    def _blocks(self, tokens: list[Token]) -> Iterator[Block]:
        around: list[str] = []
        done = 0  # The offset at which the last cell ended.
        for token in tokens:
            if token.nesting > 0:
                around.append(token.type)
            elif token.nesting < 0:
                around.pop()
            elif token.type != "inline" or not token.map or "blockquote_open" in around:
                continue
            elif around[-1] == "td_open" and (cell := self._cell(token, token.map[0], done)):
                done = cell.start + len(cell.source)
                yield cell
            elif around[-1] == "paragraph_open" and not _NOT_PROSE.match(token.content):
                place = Place.ITEM if around[-2:-1] == ["list_item_open"] else Place.PARAGRAPH
                if paragraph := self._paragraph(token, token.map[0], place):
                    yield paragraph

    def _cell(self, token: Token, row: int, done: int) -> Block | None:
        source, (row_start, row_end) = token.content.replace("|", "\\|"), self._lines[row]
        start = self._text.find(source, max(done, row_start), row_end)
        return Block(source, start, row + 1, Place.CELL) if source and start >= 0 else None

    def _paragraph(self, token: Token, first: int, place: Place) -> Block | None:
        """The parser gives no columns, but a paragraph's first words end their line."""
        contents = token.content.split("\n")
        lines = self._lines[first : first + len(contents)]
        start = self._text.rfind(contents[0], *lines[0])
        if start < 0:
            return None
        block = block_of(self._text, lines, start, first + 1, place)
        if len(lines) == 1 and _FOOTNOTE_LABEL.fullmatch(self._text, lines[0][0], start):
            return dataclasses.replace(block, indent="    ")
        if place is Place.ITEM and (box := _TASK_BOX.match(block.source)):
            after_box = block_of(self._text, lines, start + box.end(), first + 1, place)
            return dataclasses.replace(after_box, indent=block.indent)
        return block

    def marks(self, source: str) -> list[Mark]:
        return inline.marks(_mark_parser(), source, self._definitions.get("references", {}))

    def structure(self, text: str) -> object:
        """Blocks must keep their order. What is inside one may move, so it is only counted."""
        definitions: dict[str, Any] = {}
        outline = []
        for token in _parser().parse(text, definitions):
            children = [c for c in token.children or () if c.type not in ("text", "softbreak")]
            outline.append((_identity(token), collections.Counter(map(_identity, children))))
        references = definitions.get("references", {})
        return outline, {label: (to["href"], to["title"]) for label, to in references.items()}
