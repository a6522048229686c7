"""Training pairs whose sides differ in a place or two, made by altering a real pair's source.

In a real pair most changes are free choices, and a model learns slowly which ones a constraint
caused. Here the constraints explain nearly all. The target is always the real one.
"""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpgn_jax.job import Labels
from paracore.syntax.trees import Tree
from paracore.text.lexical import is_content_word
from paracore.text.style import Sentence, capitalised

_LONGEST_EDIT = 5
_MOVABLE = ("PP", "SBAR", "ADVP", "S", "NP")


class Token(NamedTuple):
    word: str
    spaced: bool
    tag: str
    phrase: str


def tokens_of(sentence: Sentence, labels: Labels) -> list[Token]:
    """Returns the tokens, with the first cased and spaced as it would be inside a sentence."""
    first, *rest = (
        Token(word, spaced, *own)
        for word, spaced, own in zip(sentence.words, sentence.spaces, labels, strict=True)
    )
    is_common = first.word.istitle() and first.word != "I" and not first.tag.startswith("NNP")
    return [
        first._replace(word=first.word.lower() if is_common else first.word, spaced=True),
        *rest,
    ]


def sentence_of(tokens: Sequence[Token], like: Sentence) -> tuple[Sentence, Labels]:
    words = [token.word for token in tokens]
    words[0] = capitalised(words[0]) if like.words[0][0].isupper() else words[0]
    spaces = (False, *(token.spaced for token in tokens[1:]))
    return Sentence(tuple(words), spaces), tuple((token.tag, token.phrase) for token in tokens)


def _content(tokens: Sequence[Token]) -> set[str]:
    return {token.word.lower() for token in tokens if is_content_word(token.word)}


def reworded(
    source: list[Token], target: list[Token], rng: np.random.Generator
) -> list[Token] | None:
    """Returns the target with up to three of its rewordings undone. Moved phrases do not count."""
    before, after = ([token.word.lower() for token in side] for side in (source, target))
    edits = []
    for kind, i, j, m, n in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        old, new = _content(source[i:j]), _content(target[m:n])
        moved = old & _content(target) or new & _content(source)
        has_words = any(token.word.isalpha() for token in source[i:j] + target[m:n])
        is_swap = kind != "equal" and has_words and bool(old) == bool(new) and not moved
        if is_swap and max(j - i, n - m) <= _LONGEST_EDIT:
            edits.append((m, n, source[i:j]))
    near = list(target)
    for index in sorted(rng.permutation(len(edits))[: rng.integers(1, 4)], reverse=True):
        start, end, words = edits[index]
        near[start:end] = words
    return near if edits and near else None


def _last_modifier(verb_phrase: Tree) -> Tree | None:
    last = verb_phrase.children[-1]
    if last.label == "VP":
        return _last_modifier(last)
    is_modifier = last.label in ("PP", "SBAR", "ADVP") and len(verb_phrase.children) > 2
    return last if is_modifier else None


def rearranged(target: list[Token], tree: Tree) -> list[Token] | None:
    """Returns the target with its opening phrase moved to the end or its last one to the front."""
    parts = tree.children[0].children
    labels = [part.label for part in parts]
    end = len(target) - 1 if labels[-1:] == ["."] else len(target)
    if len(parts) < 2 or labels[-1 - len(target) + end] != "VP" or "NP" not in labels:
        return None
    if labels[0] in _MOVABLE and "NP" in labels[1:]:
        rest = parts[2 if labels[1] == "," else 1].start
        moved = [token._replace(phrase="VP") for token in target[: parts[0].end]]
        return [*target[rest:end], *moved, *target[end:]]
    verb_phrase = parts[labels.index("VP")]
    if labels[0] == "NP" and (phrase := _last_modifier(verb_phrase)):
        moved = [token._replace(phrase=phrase.label) for token in target[phrase.start : phrase.end]]
        kept = target[: phrase.start - 1 if target[phrase.start - 1].word == "," else phrase.start]
        return [*moved, Token(",", False, ",", ","), *kept, *target[phrase.end :]]
    return None
