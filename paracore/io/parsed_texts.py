"""Readers of sentences that come with their tokens, and with a parse or an order."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from paracore.errors import InputError
from paracore.io import conllu
from paracore.io.items import Item
from paracore.io.lines import Line
from paracore.pipeline.split import ParsedRequest
from paracore.syntax import trees
from paracore.text import style
from paracore.text.tokens import Token, real_bracket, split_on_spaces
from paracore.types import Request

RANKS = re.compile(r"\s*\d+(\s+\d+)+\s*")
CORENLP_HEADING = re.compile(r"Sentence #\d+ \(\d+ tokens?|Document: ID=")
_EMPTY_NODE = re.compile(r"\(-NONE- [^()]*\)|\([^\s()]+\s*\)")


def _located(words: Sequence[str], text: str) -> tuple[Token, ...] | None:
    """Returns the words as tokens of `text`, or None if the text is not made of them."""
    tokens, end = [], 0
    for word in words:
        start = len(text) - len(text[end:].lstrip())
        if not text.startswith(word, start):
            return None
        tokens.append(Token(word, start, end := start + len(word)))
    return None if text[end:].strip() else tuple(tokens)


def _request(words: Sequence[str], text: str = "", **parse: Any) -> ParsedRequest:
    """Makes a request. If `text` does not match the words, they are detokenised to replace it."""
    if not _located(words, text):
        spaces = style.natural_spaces(words)
        words = ['"' if word in ("``", "''") else real_bracket(word) for word in words]
        text = style.join(words, spaces)
    return ParsedRequest(text, tokens=_located(words, text) or (), **parse)


def _tree_item(line: int, bracketed: str, text: str = "") -> Item:
    """Makes an item of a bracketed tree, dropping a treebank's empty nodes and function tags."""
    removed = 1
    while removed and len(re.findall(r"\(", bracketed)) < 10 * trees.MAX_DEPTH:
        bracketed, removed = _EMPTY_NODE.subn("", bracketed)
    try:
        tree, words = trees.read_tree(bracketed)
    except InputError as error:
        return Item.of(line, Request(text or bracketed), str(error))
    chains = {
        span: tuple(re.split("[-=]", label)[0] for label in labels if label != "TOP")
        for span, labels in tree.chains().items()
    }
    return Item.of(line, _request(words, text, tree=trees.build_tree(tree.tags(), chains)))


def _bracketed(lines: Iterator[Line], path: str) -> Iterator[Line]:
    """Yields each whole tree, however it is laid out, with the number of its first line."""
    parts, depth, first = list[str](), 0, 0
    for number, line in lines:
        for part in filter(str.strip, re.split("([()])", line)):
            if not depth and part != "(":
                raise InputError(f"{path}, line {number}: {part.strip()!r} is outside any tree")
            first = first if depth else number
            depth += 1 if part == "(" else -1 if part == ")" else 0
            parts.append(part)
            if not depth:
                yield first, "".join(parts)
                parts = []
        parts.append(" ")
    if depth:
        raise InputError(f"{path}, line {first}: this tree is never closed")


def read_trees(lines: Iterator[Line], path: str) -> Iterator[Item]:
    return itertools.starmap(_tree_item, _bracketed(lines, path))


def read_conllu(lines: Iterator[Line], path: str) -> Iterator[Item]:
    for sentence in conllu.read_sentences(lines, path):
        heads = tuple(sentence.heads) if sentence.heads else None
        yield Item.of(sentence.line, _request(sentence.words, sentence.text, heads=heads))


def _corenlp_item(block: Sequence[Line], path: str) -> Item:
    def is_text(line: str) -> bool:
        return bool(line.strip()) and not line.startswith(("Tokens:", "[Text="))

    text = " ".join(itertools.takewhile(is_text, (line.strip() for _, line in block[1:])))
    from_root = itertools.dropwhile(lambda line: not line[1].startswith("(ROOT"), block)
    for _, bracketed in _bracketed(from_root, path):
        return _tree_item(block[0][0], bracketed, text)
    return Item.of(block[0][0], Request(text), None if text else "the heading has no sentence")


def read_corenlp(lines: Iterator[Line], path: str) -> Iterator[Item]:
    """Reads CoreNLP's plain-text output. Every sentence is an input, and none is a reference."""
    block: list[Line] = []
    for line in itertools.chain(lines, [(0, "Sentence #0 (0 tokens):")]):
        if line[1].startswith("Sentence #") and CORENLP_HEADING.match(line[1]):
            if block:
                yield _corenlp_item(block, path)
            block = [line]
        elif block:
            block.append(line)


def read_orders(lines: Iterator[Line], path: str) -> Iterator[Item]:
    """Reads the SOW-REAP authors' records: two orders before or after a source and a reference."""
    filled = (line for line in lines if line[1].strip())
    while record := list(itertools.islice(filled, 4)):
        are_ranks = [bool(RANKS.fullmatch(text) or text.strip() == "1") for _, text in record]
        if are_ranks not in ([True, True, False, False], [False, False, True, True]):
            raise InputError(
                f"{path}, line {record[0][0]}: expected two lines of ranks and two sentences"
            )
        ranks, (number, text) = record[are_ranks.index(True)][1], record[are_ranks.index(False)]
        order, tokens = list(map(int, ranks.split())), tuple(split_on_spaces(text.strip()))
        yield Item.of(number, ParsedRequest(text.strip(), order=order, tokens=tokens))
