"""Reasons, found without a model, to reject a candidate paraphrase."""

import collections
import difflib
import itertools
import re
from collections.abc import Callable, Iterable, Sequence, Set

from paracore.decoding.demands import Demands
from paracore.metrics.lexical import bare_words, is_content_word
from paracore.text.facts import changed_fact, lost_spelling
from paracore.text.patterns import words_in
from paracore.text.sentences import split_sentences
from paracore.text.tokens import VERBATIM, tokenize

_QUESTION_WORDS = frozenset(["why", "where", "when", "who"])
_AUXILIARY = (
    r"(?:am|is|are|was|were|do|does|did|ha(?:s|ve|d)|can?|could|will|wo|would|shall|should|may"
    r"|might|must)(?:n't)?\b"
)
_INVERSION = re.compile(  # An auxiliary that opens a clause, or follows a question word.
    rf"(?:^\W*|[,;:] |\b(?:why|where|when) |\b(?:wh(?:om?|ose|at|ich)|how)\b.*)\b{_AUXILIARY}"
    r"|\b(?:wh(?:y|ere|en|o|at)|how)'s\b",
    re.IGNORECASE,
)
_PERSONS = [
    set(s.split()) for s in ("i me my mine", "we us our ours", "he him his", "she her hers")
]
_LEADING = frozenset(  # Words that lead on to others.
    re.findall(
        r"\w+",
        """a an the my your our their its and or but if because as than that which while
        of in on at to for with by from about""",
    )
)
_NEAR_SPELLING = 0.7
_WRONG_ARTICLE = re.compile(r"\b[Aa] (?!one|once|eu)[aeio]|\b[Aa]n [b-df-gj-np-tv-z][a-z]")


def _repeats(words: Sequence[str]) -> collections.Counter[tuple[str, ...]]:
    """How often each content word, doubled word and run of three words comes again."""
    runs: list[tuple[str, ...]] = [(word,) for word in words if is_content_word(word)]
    runs += zip(words, words[1:], words[2:], strict=False)
    doubled: list[tuple[str, ...]] = [(a, b) for a, b in itertools.pairwise(words) if a == b]
    return collections.Counter(runs + doubled * 2) - collections.Counter({*runs, *doubled})


def _changes_person(before: Sequence[str], after: Sequence[str], free: Set[str]) -> bool:
    """Whether a person came or went, or one is named more often as another is named less."""
    counts = [
        [sum(word in forms for word in words) for words in (before, after)]
        for forms in _PERSONS
        if forms.isdisjoint(free)
    ]
    shifted = any(new > old for old, new in counts) and any(new < old for old, new in counts)
    return shifted or any(bool(old) != bool(new) for old, new in counts)


def _unbalanced(text: str) -> tuple[int, ...]:
    return text.count('"') % 2, text.count("(") - text.count(")"), text.count("[") - text.count("]")


def surface_fault(
    source: str, output: str, names: Iterable[str] = (), free: Set[str] = frozenset()
) -> str | None:
    """Why `output` will not do, if it will not. Both are natural text.

    The `free` words, which the user asked for or banned, may come and go.
    """
    before, after = bare_words(source), bare_words(output)
    if before == after:
        return "copied the source"
    if not after:
        return "had no words"
    if not free and [w.removesuffix("s") for w in before] == [w.removesuffix("s") for w in after]:
        return "changed only a plural"
    if fact := changed_fact(source, output, names, free):
        return f"changed {fact}"
    if spelling := lost_spelling(source, output, free):
        return f"respelt {spelling}"
    if _changes_person(before, after, free):
        return "changed a pronoun"
    if sorted(re.findall(VERBATIM, source)) != sorted(re.findall(VERBATIM, output)):
        return "damaged a protected span"
    if _repeats(after) - _repeats(before):
        return "repeated words"
    if len(_WRONG_ARTICLE.findall(output)) > len(_WRONG_ARTICLE.findall(source)):
        return "mixed up a and an"
    if _unbalanced(output) != _unbalanced(source):
        return "left a quote or bracket open"
    if source.endswith("?") and not (
        _QUESTION_WORDS.intersection(before[:1]) <= {*after, *free}
        and (_INVERSION.search(output) or not _INVERSION.search(source))
    ):
        return "changed the question"
    return None


def misspells(source: str, output: str, free: Set[str], knows: Callable[[str], bool]) -> bool:
    """Whether a new, uncommon word is nearly one of the source's. `knows` tells common words."""
    before = set(bare_words(source))
    new = set(bare_words(output)) - before - set(bare_words(" ".join(free)))
    return any(
        difflib.SequenceMatcher(None, word, old).ratio() >= _NEAR_SPELLING
        for word in itertools.filterfalse(knows, new)
        for old in before
    )


def strain(source: str, output: str, demands: Demands) -> str | None:
    """How `output` meets its demands in letter only, if it does."""
    before, after = bare_words(source), bare_words(output)
    if not after or before == after:
        return None
    gained_sentence = len(split_sentences(tokenize(output))) > len(
        split_sentences(tokenize(source))
    )
    # Whatever changed earlier, the source's last words are followed by none but new ones.
    tail = next((after[i + 2 :] for i in range(len(after)) if after[i : i + 2] == before[-2:]), [])
    required = bare_words(" ".join(demands.new_words(source)))
    tacked = bool(tail) and set(tail) <= set(required) and not set(tail) & set(before)
    if (
        tacked
        or after[: len(before)] == before
        or (gained_sentence and (demands.include or demands.length))
    ):
        return "only added words at the end"
    is_forced = bool(demands.length or demands.new_words(source))
    dangles = is_forced and after[-1] in _LEADING and after[-1] != before[-1]
    anchored = any(p.closes and p.words[-1].lower() == after[-1] for p in demands.include)
    if before[: len(after)] == after or (dangles and not anchored):
        return "were cut short"
    typed = (word for pattern in demands.include for word in pattern.as_typed().words)
    if any(len(words_in(word)) > 1 and word.lower() not in output.lower() for word in typed):
        return "took a required word apart"
    stutters = {(a, b) for a, b in itertools.pairwise(after) if a + "s" == b or a == b + "s"}
    if stutters - set(itertools.pairwise(before)) - {("a", "as"), ("as", "a")}:
        return "repeated words"
    return None
