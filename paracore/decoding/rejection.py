"""Reasons, found without a model, to reject a candidate paraphrase."""

import collections
import itertools
import re
from collections.abc import Iterable, Sequence

from paracore.metrics.lexical import bare_words, is_content_word
from paracore.text.facts import changed_fact
from paracore.text.tokens import VERBATIM

_QUESTION_WORDS = frozenset(["why", "where", "when", "who"])
_PERSONS = ("i me my mine", "we us our ours", "he him his", "she her hers")
_WRONG_ARTICLE = re.compile(r"\b[Aa] (?!one|once|eu)[aeio]|\b[Aa]n [b-df-gj-np-tv-z][a-z]")


def _repeats(words: Sequence[str]) -> collections.Counter[tuple[str, ...]]:
    """How often each content word, doubled word and run of three words comes again."""
    runs: list[tuple[str, ...]] = [(word,) for word in words if is_content_word(word)]
    runs += zip(words, words[1:], words[2:], strict=False)
    doubled: list[tuple[str, ...]] = [(a, b) for a, b in itertools.pairwise(words) if a == b]
    return collections.Counter(runs + doubled * 2) - collections.Counter({*runs, *doubled})


def _persons(words: Sequence[str]) -> list[bool]:
    return [not set(forms.split()).isdisjoint(words) for forms in _PERSONS]


def _unbalanced(text: str) -> tuple[int, ...]:
    return text.count('"') % 2, text.count("(") - text.count(")"), text.count("[") - text.count("]")


def surface_fault(source: str, output: str, names: Iterable[str] = ()) -> str | None:
    """Why `output` will not do, if it will not. Both are natural text."""
    before, after = bare_words(source), bare_words(output)
    if before == after:
        return "copied the source"
    if not after:
        return "had no words"
    if fact := changed_fact(source, output, names):
        return f"changed {fact}"
    if _persons(before) != _persons(after):
        return "changed a pronoun"
    if sorted(re.findall(VERBATIM, source)) != sorted(re.findall(VERBATIM, output)):
        return "damaged a protected span"
    if _repeats(after) - _repeats(before):
        return "repeated words"
    if len(_WRONG_ARTICLE.findall(output)) > len(_WRONG_ARTICLE.findall(source)):
        return "mixed up a and an"
    if _unbalanced(output) != _unbalanced(source):
        return "left a quote or bracket open"
    if source.endswith("?") and not _QUESTION_WORDS.intersection(before[:1]) <= set(after):
        return "changed the question"
    return None
