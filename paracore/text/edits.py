"""The separate edits that turn a sentence into its paraphrase, and texts with only some of them."""

import difflib
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from paracore.text.lexical import is_content_word
from paracore.text.style import Sentence
from paracore.text.tokens import plain_form

_PAIRED = re.compile(r"""[][(){}"–—]| -|(?<!\w)'(?!\w)""")


class Edit(NamedTuple):
    """Replaces the tokens from `start` up to `end`. The text has its leading space, if any."""

    start: int
    end: int
    text: str


def _spaced(sentence: Sentence) -> list[str]:
    tokens = enumerate(zip(sentence.words, sentence.spaces, strict=True))
    return [" " * (space or not place) + plain_form(word) for place, (word, space) in tokens]


def _content(tokens: Iterable[str]) -> set[str]:
    return set(filter(is_content_word, (token.strip().lower() for token in tokens)))


def edits_between(source: Sentence, output: Sentence) -> list[Edit]:
    """Returns each change alone, and also together with a neighbour on which it may depend.

    Words that move are lost in one place and gained in another, so all moves make a single edit. So
    do all changes to marks that come in pairs.
    """
    old, new = _spaced(source), _spaced(output)
    opcodes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    changes = [(range(i, j), range(m, n)) for kind, i, j, m, n in opcodes if kind != "equal"]
    lost = [_content(old[place] for place in places) for places, _ in changes]
    gained = [_content(new[place] for place in places) for _, places in changes]
    changed = ("".join([*old[a.start : a.stop], *new[b.start : b.stop]]) for a, b in changes)
    paired = [bool(_PAIRED.search(text)) for text in changed]
    moving = {
        index
        for pair in itertools.permutations(range(len(changes)), 2)
        if lost[pair[0]] & gained[pair[1]] or (paired[pair[0]] and paired[pair[1]])
        for index in pair
    }
    spans = [(index, index) for index in range(len(changes)) if index not in moving]
    spans += [
        (first, last)
        for (first, _), (last, _) in itertools.pairwise(spans)
        if changes[last][0].start - changes[first][0].stop == 1
    ]
    spans += [(min(moving), max(moving))] if moving else []
    return [
        Edit(head[0].start, tail[0].stop, "".join(new[head[1].start : tail[1].stop]))
        for head, tail in ((changes[first], changes[last]) for first, last in spans)
    ]


def are_apart(edits: Iterable[Edit]) -> bool:
    """Tells whether no two of the edits overlap or begin at the same place."""
    pairs = itertools.pairwise(sorted(edits))
    return all(a.end <= b.start and a.start != b.start for a, b in pairs)


def edited(source: Sentence, edits: Sequence[Edit]) -> str:
    tokens = _spaced(source)
    for edit in sorted(edits, reverse=True):
        tokens[edit.start : edit.end] = [edit.text]
    return "".join(tokens).strip()
