"""The exact rules that reject a candidate. Matters of judgement are left to the learned judge."""

import itertools
import re
from collections.abc import Iterable, Set

from paracore.search.hard_controls import HardControls
from paracore.text.facts import changed_fact, lost_spelling
from paracore.text.lexical import bare_words, is_content_word
from paracore.text.patterns import words_in
from paracore.text.quotations import quotation_spans
from paracore.text.sentences import split_sentences
from paracore.text.tokens import VERBATIM, tokenize

_LEADING = frozenset(  # Words that need another word after them.
    re.findall(
        r"\w+",
        """a an the my your our their its and or but if because as than that which while
        of in on at to for with by from about""",
    )
)


def exact_fault(
    source: str, output: str, names: Iterable[str] = (), free: Set[str] = frozenset()
) -> str | None:
    """Returns the reason to reject `output`, or None. Both texts are natural text.

    The `free` words, which the user asked for or banned, may be added or dropped.
    """
    before, after = bare_words(source), bare_words(output)
    if before == after:
        return "copied the source"
    if not after:
        return "had no words"
    if fact := changed_fact(source, output, names, free):
        return f"changed {fact}"
    if spelling := lost_spelling(source, output, free):
        return f"respelt {spelling}"
    if sorted(re.findall(VERBATIM, source)) != sorted(re.findall(VERBATIM, output)):
        return "damaged a protected span"
    return None


def misquotes(output: str, quotations: Iterable[str], free: Set[str] = frozenset()) -> bool:
    """Tells whether a quotation is lost or changed, unless one of its content words is `free`."""
    written = [words_in(output[start:end].lower()) for start, end in quotation_spans(output)]
    return any(
        words and words not in written and free.isdisjoint(filter(is_content_word, words))
        for words in (words_in(quotation.lower()) for quotation in quotations)
    )


def _hides_a_ban(source: str, output: str, controls: HardControls) -> bool:
    """Tells whether a banned phrase of the source lives on within a new hyphenated word."""
    known = {word.lower() for word in words_in(source)} | controls.required_words()
    written = words_in(output.lower())
    parts = [part for w in written for part in ([w] if w in known else w.split("-"))]
    compounds = [f"-{word}-" for word in written if word not in known]
    return any(
        ban.matches(parts) or any(f"-{'-'.join(ban.words)}-".lower() in w for w in compounds)
        for ban in controls.exclude
        if ban.matches(words_in(source))
    )


def strain(source: str, output: str, controls: HardControls) -> str | None:
    """Returns how `output` meets its hard controls in a degenerate way, or None if it does not."""
    if _hides_a_ban(source, output, controls):
        return "only hyphenated a banned word"
    before, after = bare_words(source), bare_words(output)
    if not after or before == after:
        return None
    gained_sentence = len(split_sentences(tokenize(output))) > len(
        split_sentences(tokenize(source))
    )
    # Words are tacked on if only new, required words follow the source's last two words.
    tail = next((after[i + 2 :] for i in range(len(after)) if after[i : i + 2] == before[-2:]), [])
    required = bare_words(" ".join(controls.new_words(source)))
    tacked = bool(tail) and set(tail) <= set(required) and not set(tail) & set(before)
    if (
        tacked
        or after[: len(before)] == before
        or (gained_sentence and (controls.include or controls.length))
    ):
        return "only added words at the end"
    is_forced = bool(controls.length or controls.new_words(source))
    dangles = is_forced and after[-1] in _LEADING and after[-1] != before[-1]
    anchored = any(p.closes and p.words[-1].lower() == after[-1] for p in controls.include)
    if before[: len(after)] == after or (dangles and not anchored):
        return "were cut short"
    typed = (word for pattern in controls.include for word in pattern.as_typed().words)
    if any(len(words_in(word)) > 1 and word.lower() not in output.lower() for word in typed):
        return "took a required word apart"
    stutters = {(a, b) for a, b in itertools.pairwise(after) if a + "s" == b or a == b + "s"}
    if stutters - set(itertools.pairwise(before)) - {("a", "as"), ("as", "a")}:
        return "repeated words"
    return None
