"""Finds where Markdown's inline syntax stands in a block.

The parser records no offsets, so its rules are wrapped to make every token hold its own source.
"""

import dataclasses
import re
from collections.abc import Callable, Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from sowreap.rewriting.syntax import BRACKETED, Mark, Role

Rule = Callable[[StateInline, bool], bool]

# The parser's rules whose matches are kept whole, each with the name of its marks.
_KEPT = {
    "backticks": "code",
    "math_inline": "formula",
    "image": "image",
    "autolink": "link",
    "html_inline": "tag",
    "footnote_ref": "note",
    "footnote_inline": "note",
    "entity": "word",
    "escape": "word",
}
_PAIRS = {"em": "i", "strong": "b", "s": "s", "link": "a"}
# This is syntax that the parser does not know, or would take apart. A group names its marks.
_EXTENSIONS = re.compile(
    r"(?P<newline>\\(?=\n)|<br */?>)"
    r"|(?P<formula>\\\(.+?\\\)|\\\[.+?\\\]|\\begin\{(?P<kind>[\w*]+)\}.*?\\end\{(?P=kind)\})"
    r"|(?P<tag><(?P<element>[A-Za-z][\w-]*)(?:\s[^<>]*)?>.*?</(?P=element)>)"
    r"|(?P<field>\{\{.*?\}\}|\{%.*?%\}|\{[^{}]*\}|:::[^\n]*|(?<!\w):[a-z][a-z0-9_+-]*:(?!\w))"
    r"|(?P<link>://(?:[^\s<>()]|\([^\s<>()]*\))*(?:[\w/=#](?<!_)|\([^\s<>()]*\)))",
    re.DOTALL,
)
_CITATION = re.compile(f"(?P<ref>{BRACKETED})")
_HARD_BREAK = re.compile(r" {2,}(?=\n)")
_DISPLAYED = ("formula", "image", "tag", "field")  # One of these may have a line to itself.


def _keep(state: StateInline, start: int, name: str) -> None:
    token = state.push("kept", "", 0)
    token.content, token.info = state.src[start : state.pos], name


def _whole(rule: Rule, name: str) -> Rule:
    """Wraps a rule so that all of its match becomes one token."""

    def wrapped(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if not rule(state, True):
            return False
        if not silent:
            _keep(state, start, name)
        return True

    return wrapped


def _matching(pattern: re.Pattern[str]) -> Rule:
    """Makes a rule of a pattern. It ignores look-aheads, so that links are found as usual."""

    def rule(state: StateInline, silent: bool) -> bool:
        match = None if silent else pattern.match(state.src, state.pos, state.posMax)
        if match:
            state.pos = match.end()
            _keep(state, match.start(), match.lastgroup or "")
        return bool(match)

    return rule


def _link(rule: Rule) -> Rule:
    """Wraps the rule for links. One whose text is also its label or its target is kept whole."""

    def wrapped(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if not rule(state, True):
            return False
        if silent:
            return True
        text_end = state.md.helpers.parseLinkLabel(state, start, True)
        text, target = state.src[start + 1 : text_end], state.src[text_end : state.pos]
        if target in ("]", "][]", f"]({text})") or not text or text.startswith("!["):
            _keep(state, start, "image" if text.startswith("![") else "link")
            return True
        state.pos = start
        rule(state, False)
        state.tokens[-1].markup = target
        return True

    return wrapped


def keep_sources(parser: MarkdownIt) -> None:
    """A plugin after which the inline tokens, in order, spell out their source exactly."""
    ruler = parser.inline.ruler
    rules = dict(zip(ruler.get_active_rules(), ruler.getRules(""), strict=True))
    for rule_name, name in _KEPT.items():
        ruler.at(rule_name, _whole(rules[rule_name], name))
    ruler.at("link", _link(rules["link"]))
    ruler.after("text", "extensions", _matching(_EXTENSIONS))
    ruler.push("citation", _matching(_CITATION))
    ruler.disable("newline")


def _found(tokens: list[Token], source: str) -> Iterator[Mark]:
    start = 0
    for token in tokens:
        end = start + len("[" if token.type == "link_open" else token.markup or token.content)
        if token.nesting:
            role = Role.OPEN if token.nesting > 0 else Role.CLOSE
            yield Mark(source[start:end], start, role, _PAIRS[token.type.rpartition("_")[0]])
        elif token.type == "kept":
            role = Role.BREAK if token.info == "newline" else Role.KEPT
            yield Mark(source[start:end], start, role, token.info)
        else:
            for spaces in _HARD_BREAK.finditer(token.content):
                yield Mark(spaces.group(), start + spaces.start(), Role.BREAK, "newline")
        start = end


def _is_word_part(mark: Mark) -> bool:
    return mark.role is Role.KEPT and mark.name not in ("note", "ref")


def _whole_words(found: list[Mark], source: str) -> list[Mark]:
    """Widens each kept mark over the letters and marks that touch it, as in `AT&amp;T`."""
    widened: list[Mark] = []
    for index, mark in enumerate(found):
        if _is_word_part(mark):
            start, end = mark.start, mark.end
            least = widened[-1].end if widened else 0
            most = found[index + 1].start if index + 1 < len(found) else len(source)
            while start > least and source[start - 1].isalnum():
                start -= 1
            while end < most and source[end].isalnum():
                end += 1
            if widened and start == least and _is_word_part(widened[-1]):
                mark = widened.pop()
                start = mark.start
            mark = Mark(source[start:end], start, Role.KEPT, mark.name)
        widened.append(mark)
    return widened


def _is_displayed(mark: Mark, source: str) -> bool:
    if mark.name not in _DISPLAYED:
        return False
    before, after = source[: mark.start].rstrip(" \t"), source[mark.end :].lstrip(" \t")
    return before[-1:] in ("", "\r", "\n") and after[:1] in ("", "\r", "\n")


def marks(parser: MarkdownIt, source: str, references: dict[str, Any]) -> list[Mark]:
    """Returns a block's marks. The parser must have the plugin `keep_sources`."""
    same_length = source.replace("\r\n", "\n ").replace("\r", "\n")
    tokens = parser.inline.parse(same_length, parser, {"references": references}, [])
    return [
        dataclasses.replace(mark, role=Role.BREAK) if _is_displayed(mark, source) else mark
        for mark in _whole_words(list(_found(tokens, source)), source)
    ]
