"""SCPN's parse generator (Iyyer et al. 2018), which expands a template into a full parse."""

from collections.abc import Sequence
from typing import Any

from cpgn_jax.constraints import Tree
from paracore.nn.copy_lstm import Channel, CopyLstm, LstmConfig
from paracore.search.beam import Search
from paracore.search.seq2seq import Seq2Seq
from paracore.syntax.templates import LABELS, MAX_DEPTH, Template
from paracore.text.vocabulary import EOS

# A label has one symbol as a leaf, and another that opens a node.
_CLOSE = EOS + 1
_LEAVES = _CLOSE + 1
_OPENINGS = _LEAVES + len(LABELS)
SYMBOLS = _OPENINGS + len(LABELS)


def to_symbols(tree: Template) -> list[int]:
    """Returns the symbols of every node below the root."""
    symbols = []
    for node in tree.children:
        number = Tree.number(node.label)
        inner = to_symbols(node)
        symbols += [_OPENINGS + number, *inner, _CLOSE] if inner else [_LEAVES + number]
    return symbols


def from_symbols(symbols: Sequence[int]) -> Template:
    """Builds a tree, closing the nodes left open and skipping any symbol that closes nothing."""
    stack: list[tuple[str, list[Template]]] = [("ROOT", [])]
    for symbol in (*symbols, *[_CLOSE] * MAX_DEPTH):
        if symbol >= _OPENINGS and len(stack) < MAX_DEPTH:
            stack.append((LABELS[symbol - _OPENINGS], []))
        elif _LEAVES <= symbol < _OPENINGS:
            stack[-1][1].append(Template(LABELS[symbol - _LEAVES]))
        elif symbol == _CLOSE and len(stack) > 1:
            label, children = stack.pop()
            stack[-1][1].append(Template(label, tuple(children)))
    return Template("ROOT", tuple(stack[0][1]))


class Expander(Seq2Seq[tuple[Template, Template]]):
    """The parse generator, whose job is a pair of a source's tree and a template."""

    def __init__(self, spec: dict[str, Any], vocabulary_model: bytes | None = None):
        channel = Channel("template", SYMBOLS, is_scalar=False, has_words=False)
        super().__init__(CopyLstm(LstmConfig.from_spec(spec, channels=(channel,))))

    @staticmethod
    def inputs(source: Template, template: Template) -> dict[str, list[int]]:
        return {"ids": [*to_symbols(source), EOS], "template": to_symbols(template.top(2))}

    def example(self, job: tuple[Template, Template]) -> dict[str, Any]:
        inputs = self.inputs(*job)
        return {**inputs, "limit": min(len(inputs["ids"]) * 3 // 2 + 12, self.buckets[-1])}

    def expand(self, asked: Sequence[tuple[Template, Template]]) -> list[Template]:
        """Returns a full tree for each job, or the job's template if no hypothesis finishes."""
        found = self.search(asked, Search(beams=2))
        trees = (from_symbols(own[0].ids if own else ()) for own in found)
        return [tree if tree.children else pair[1] for tree, pair in zip(trees, asked, strict=True)]
