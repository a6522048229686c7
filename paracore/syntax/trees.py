"""Constituency trees, and their bracketed text form."""

import dataclasses
import re
from collections.abc import Iterator, Sequence

from paracore.errors import InputError

MAX_DEPTH = 200

Span = tuple[int, int]


@dataclasses.dataclass(frozen=True)
class Tree:
    """A node over the words `start:end`. A node without children is one word's tag."""

    label: str
    start: int
    end: int
    children: tuple["Tree", ...] = ()

    def __len__(self) -> int:
        return self.end - self.start

    @property
    def span(self) -> Span:
        return self.start, self.end

    def nodes(self) -> Iterator["Tree"]:
        """Yields this node and all below it, parents first, left to right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)

    def tags(self) -> list[str]:
        return [node.label for node in self.nodes() if not node.children]

    def collapsed(self) -> "Tree":
        """Returns the tree with each chain of only children replaced by its lowest node."""
        if len(self.children) == 1:
            return self.children[0].collapsed()
        return dataclasses.replace(self, children=tuple(c.collapsed() for c in self.children))

    def chains(self) -> dict[Span, tuple[str, ...]]:
        """Returns the phrase labels of each span, outermost first, without ROOT and the tags."""
        chains: dict[Span, tuple[str, ...]] = {}
        for node in self.nodes():
            if node.children and node.label != "ROOT":
                chains[node.span] = (*chains.get(node.span, ()), node.label)
        return chains

    def bracketed(self, words: Sequence[str]) -> str:
        if self.children:
            return f"({self.label} {' '.join(child.bracketed(words) for child in self.children)})"
        word = words[self.start].replace("(", "-LRB-").replace(")", "-RRB-")
        return f"({self.label} {'_'.join(word.split())})"


def build_tree(tags: Sequence[str], chains: dict[Span, tuple[str, ...]]) -> Tree:
    """Builds a tree, as the inverse of `Tree.chains`. The spans must not cross."""
    tops = {index: Tree(tag, index, index + 1) for index, tag in enumerate(tags)}
    for start, end in sorted(chains, key=lambda span: span[1] - span[0]):
        nodes = tuple(tops.pop(index) for index in range(start, end) if index in tops)
        for label in reversed(chains[start, end]):
            nodes = (Tree(label, start, end, nodes),)
        tops[start] = nodes[0]
    return Tree("ROOT", 0, len(tags), tuple(tops[index] for index in sorted(tops)))


def crosses(a: Span, b: Span) -> bool:
    return a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]


def read_tree(text: str) -> tuple[Tree, list[str]]:
    """Reads one bracketed tree with words at its leaves."""
    words: list[str] = []
    open_nodes: list[tuple[str, list[Tree]]] = [("", [])]
    pattern = r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|(\S)"
    for match in re.finditer(pattern, text):
        tag, word, label, other = match.groups()
        if tag:
            open_nodes[-1][1].append(Tree(tag, len(words), len(words) + 1))
            words.append(word.replace("-LRB-", "(").replace("-RRB-", ")"))
        elif label is not None:
            open_nodes.append((label or "ROOT", []))
            if len(open_nodes) > MAX_DEPTH:
                raise InputError(f"the tree is more than {MAX_DEPTH} levels deep")
        elif other == ")" and len(open_nodes) > 1 and open_nodes[-1][1]:
            label, children = open_nodes.pop()
            open_nodes[-1][1].append(Tree(label, children[0].start, len(words), tuple(children)))
        else:
            raise InputError(f"unexpected {other!r} at character {match.start() + 1} of the tree")
    if len(open_nodes) > 1:
        raise InputError(f"the tree's bracket ({open_nodes[-1][0]} is never closed")
    if len(open_nodes[0][1]) != 1:
        raise InputError(f"expected one tree, found {len(open_nodes[0][1])}")
    return open_nodes[0][1][0], words
