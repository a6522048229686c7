"""Cuts a sentence into the phrases that a user may drag into a new order."""

import itertools
from typing import Any

from paracore.pipeline import values
from paracore.syntax.parser import Parser, check_length
from paracore.syntax.trees import Tree
from paracore.text.style import Style
from paracore.text.tokens import is_word

_OPENED = ("ROOT", "S", "SQ", "SINV", "SBARQ", "FRAG", "VP")


def _parts(node: Tree) -> list[Tree]:
    """Returns the constituents of the main clauses and of their verb phrases."""
    if node.label in _OPENED and node.children:
        return [part for child in node.children for part in _parts(child)]
    return [node]


def phrases(text: str, parser: Parser) -> list[dict[str, Any]]:
    """Returns each phrase's text and its tokens' positions, which index `order` from 0."""
    tokens = Style.of(values.text("text", text)).tokenize(text)
    check_length(tokens)
    [parse] = parser.parse([tokens])
    starts, after_verb = list[int](), False
    for part in _parts(parse.tree):
        words = parse.words[part.start : part.end]
        # Verbs, particles and punctuation stay with the words before them, except the final stop.
        joins = after_verb and (not part.children or part.label == "PRT")
        is_mark = not any(map(is_word, words))
        if not starts or not (joins or is_mark) or (is_mark and part.end == len(tokens)):
            starts.append(part.start)
        after_verb = not part.children and part.label.startswith(("VB", "MD", "RB", "TO"))
    return [
        {"text": text[tokens[start].start : tokens[end - 1].end], "tokens": list(range(start, end))}
        for start, end in itertools.pairwise([*starts, len(tokens)])
    ]
