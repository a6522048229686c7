"""Turns a template into a word pattern, by finding the source's phrases that could fill it.

Under such a pattern the search itself moves the phrases, where the model alone might not.
"""

import itertools

from paracore.syntax.templates import Template
from paracore.syntax.trees import Tree
from paracore.text.patterns import Pattern, words_in
from paracore.text.style import Sentence

_OPENING_WORDS = 2


def _fillers(clause: Tree) -> list[Tree]:
    """Returns the parts of a clause and of its verb phrases and inner clauses, outermost first."""
    found = list(clause.children)
    for node in found:
        found += node.children if node.label in ("VP", "S") else ()
    return found


def anchors(template: Template, tree: Tree, sentence: Sentence) -> list[Pattern]:
    """Returns an opening pattern of the first words of each phrase that can open the template."""
    wanted, own = template.top(2).parts(), Template.of(tree).top(2).parts()
    if not wanted or wanted == own:
        return []
    whole = set(words_in(sentence.text))  # This leaves out the halves of a contraction.
    patterns = []
    for phrase in _fillers(tree.children[0]):
        if phrase.label == wanted[0] and (phrase.start > 0 or wanted[:1] != own[:1]):
            tokens = sentence.words[phrase.start : phrase.end][:_OPENING_WORDS]
            if words := tuple(itertools.takewhile(whole.__contains__, tokens)):
                patterns.append(Pattern((words,), opens=True))
    return list(dict.fromkeys(patterns))
