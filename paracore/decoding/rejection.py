"""Reasons, found without a model, to reject a candidate paraphrase."""

import collections
import difflib
import itertools
import re
from collections.abc import Callable, Iterable, Sequence, Set

from paracore.decoding.demands import Demands
from paracore.metrics.lexical import bare_words, is_content_word
from paracore.text.facts import changed_fact
from paracore.text.tokens import VERBATIM, split_sentences, tokenize

_QUESTION_WORDS = frozenset(["why", "where", "when", "who"])
_PERSONS = [
    set(s.split()) for s in ("i me my mine", "we us our ours", "he him his", "she her hers")
]
_NEVER_LAST = frozenset(
    re.findall(r"\w+", "a an the and or but if because of my your our their its")
)
_NEAR_SPELLING = 0.7
_WRONG_ARTICLE = re.compile(r"\b[Aa] (?!one|once|eu)[aeio]|\b[Aa]n [b-df-gj-np-tv-z][a-z]")


def _repeats(words: Sequence[str]) -> collections.Counter[tuple[str, ...]]:
    """How often each content word, doubled word and run of three words comes again."""
    runs: list[tuple[str, ...]] = [(word,) for word in words if is_content_word(word)]
    runs += zip(words, words[1:], words[2:], strict=False)
    doubled: list[tuple[str, ...]] = [(a, b) for a, b in itertools.pairwise(words) if a == b]
    return collections.Counter(runs + doubled * 2) - collections.Counter({*runs, *doubled})


def _persons(words: Sequence[str], free: Set[str]) -> list[bool]:
    return [not forms.isdisjoint({*words, *free}) for forms in _PERSONS]


def _unbalanced(text: str) -> tuple[int, ...]:
    return text.count('"') % 2, text.count("(") - text.count(")"), text.count("[") - text.count("]")


def surface_fault(
    source: str, output: str, names: Iterable[str] = (), free: Set[str] = frozenset()
) -> str | None:
    """Why `output` will not do, if it will not. Both are natural text.

    The `free` words, which the user asked for or banned, may come and go as names and pronouns.
    """
    before, after = bare_words(source), bare_words(output)
    if before == after:
        return "copied the source"
    if not after:
        return "had no words"
    if fact := changed_fact(source, output, names, free):
        return f"changed {fact}"
    if _persons(before, free) != _persons(after, free):
        return "changed a pronoun"
    if sorted(re.findall(VERBATIM, source)) != sorted(re.findall(VERBATIM, output)):
        return "damaged a protected span"
    if _repeats(after) - _repeats(before):
        return "repeated words"
    if len(_WRONG_ARTICLE.findall(output)) > len(_WRONG_ARTICLE.findall(source)):
        return "mixed up a and an"
    if _unbalanced(output) != _unbalanced(source):
        return "left a quote or bracket open"
    if source.endswith("?") and not _QUESTION_WORDS.intersection(before[:1]) <= {*after, *free}:
        return "changed the question"
    return None


def _is_disguise(word: str, banned: str) -> bool:
    same = difflib.SequenceMatcher(None, word, banned).ratio() >= _NEAR_SPELLING
    return same or (len(banned) > 3 and banned in word)


def strain(source: str, output: str, demands: Demands, knows: Callable[[str], bool]) -> str | None:
    """How `output` meets its demands in letter only, if it does. `knows` tells common words."""
    before, after = bare_words(source), bare_words(output)
    if not after or before == after:
        return None
    asked = set(bare_words(" ".join(demands.new_words(source))))
    gained_sentence = len(split_sentences(tokenize(output))) > len(
        split_sentences(tokenize(source))
    )
    if after[: len(before)] == before or (gained_sentence and (asked or demands.length)):
        return "only added words at the end"
    if before[: len(after)] == after or (after[-1] in _NEVER_LAST and after[-1] != before[-1]):
        return "were cut short"
    banned = [word for phrase in demands.exclude for word in bare_words(phrase.words[-1])]
    invented = (word for word in set(after) - set(before) - asked if not knows(word))
    if any(_is_disguise(word, other) for word in invented for other in banned):
        return "misspelt a banned word"
    return None
