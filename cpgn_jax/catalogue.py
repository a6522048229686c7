"""Counts the top-2 templates of the training data, and picks those that suit a sentence."""

import collections
import functools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from paracore.syntax.templates import Template, read_template

_read = functools.lru_cache(maxsize=1000)(read_template)

_COMMONEST, _SOURCES, _MOVES = 100, 60, 8


def count_templates(pairs: Iterable[tuple[Template, Template]]) -> dict[str, Any]:
    """Returns, as JSON data, the commonest target templates and what common source ones become."""
    targets: collections.Counter[str] = collections.Counter()
    moves: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for source, target in pairs:
        if len(target.children) > 1:  # The parser found no single phrase over the whole text.
            continue
        targets[str(target.top(2))] += 1
        moves[str(source.top(2))][str(target.top(2))] += 1
    sources = sorted(moves, key=lambda source: -moves[source].total())[:_SOURCES]
    return {
        "shares": {t: round(n / targets.total(), 5) for t, n in targets.most_common(_COMMONEST)},
        "moves": {s: " ".join(t for t, _ in moves[s].most_common(_MOVES)) for s in sources},
    }


@functools.cache
def examples() -> dict[str, str]:
    """Returns a model-written sentence for each of the common templates."""
    return json.loads(Path(__file__).with_name("template_examples.json").read_text("utf-8"))


def _parts(template: Template) -> collections.Counter[str]:
    return collections.Counter(template.parts())


def _is_fronting(own: Template, other: Template) -> bool:
    """Tells whether `other` has all the parts of `own` and at most one more, a modifier."""
    added = list((_parts(other) - _parts(own)).elements())
    return _parts(own) <= _parts(other) and added in ([], ["PP"], ["SBAR"], ["ADVP"])


def _is_question(template: Template) -> bool:
    return template.children[0].label in ("SQ", "SBARQ")


def suited_templates(catalogue: dict[str, Any], source: Template) -> list[Template]:
    """Returns other templates for a sentence whose full tree is `source`, likeliest first.

    Each is one that such sentences often become, or a common one with similar parts. A part
    that it adds must be a phrase that the sentence has, outside any noun phrase.
    """
    own = source.top(2)
    movable, waiting = collections.Counter[str](), list(source.children[0].children)
    while waiting:
        node = waiting.pop()
        movable[node.label] += 1
        waiting += node.children if node.label == "VP" else ()
    moves = map(_read, catalogue["moves"].get(str(own), "").split())
    alike = (t for t in map(_read, catalogue["shares"]) if _is_fronting(own, t))
    return [
        template
        for template in dict.fromkeys([*moves, *alike])
        if template.children[0].children
        and _parts(template) <= movable
        and _is_question(template) == _is_question(own)
        and list(_parts(template)) != list(_parts(own))
        and {"``", "''"} & set(template.leaves()) <= set(source.leaves())
    ]
