"""The interface that all parsers share."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Protocol

from paracore.errors import InputError, isolating_errors
from paracore.syntax.trees import Tree
from paracore.text.sentences import split_sentences
from paracore.text.tokens import MAX_TOKENS, Token, split_on_spaces, tokenize, words_of


@dataclasses.dataclass(frozen=True)
class Parse:
    """One sentence's parse. `heads[i]` is token i's head, counted from 1; 0 marks the root."""

    tokens: tuple[Token, ...]
    tree: Tree
    heads: tuple[int, ...]

    @functools.cached_property
    def words(self) -> list[str]:
        return words_of(self.tokens)

    @functools.cached_property
    def tags(self) -> list[str]:
        return self.tree.tags()

    def to_ptb(self) -> str:
        return self.tree.bracketed(self.words)

    def to_conllu(self) -> str:
        lines = []
        for index, (token, tag) in enumerate(zip(self.tokens, self.tags, strict=True), 1):
            head = self.heads[index - 1]
            joined = index < len(self.tokens) and self.tokens[index].start == token.end
            columns = [index, " ".join(token.text.split()), "_", "_", tag, "_", head]
            columns += ["dep" if head else "root", "_", "SpaceAfter=No" if joined else "_"]
            lines.append("\t".join(map(str, columns)) + "\n")
        return "".join(lines)


class Parser(Protocol):
    name: str  # It changes whenever the parses may, as prepared records' fingerprints include it.

    def parse(self, sentences: Sequence[Sequence[Token]]) -> list[Parse]:
        """Returns one parse for each sentence, over exactly the tokens given."""


def check_length(tokens: Sequence[Token]) -> None:
    if not tokens:
        raise InputError("the text is empty")
    if len(tokens) > MAX_TOKENS:
        raise InputError(f"a sentence has {len(tokens)} tokens; the limit is {MAX_TOKENS}")


def parse_lines(
    parser: Parser, lines: Sequence[str], pretokenized: bool
) -> list[list[Parse] | InputError]:
    """Returns the parses of each line's sentences, or its error. A blank line has no sentences."""

    def attempt(chosen: Sequence[str]) -> list[list[Parse] | InputError]:
        split = [
            [split_on_spaces(line)]
            if pretokenized and line.strip()
            else split_sentences(tokenize(line))
            for line in chosen
        ]
        parses = iter(parser.parse([tokens for sentences in split for tokens in sentences]))
        return [[next(parses) for _ in sentences] for sentences in split]

    return isolating_errors(attempt, lines)
