"""Restores to an output the small details of spelling that a model drops from its source."""

import re

from paracore.text import tokens as tokenizer
from paracore.text.style import Sentence
from paracore.text.tokens import plain_form

_FINAL_MARK = re.compile(r"[.?!,;:…]+")


def with_abbreviations(output: str, source: Sentence) -> str:
    """Gives an abbreviation back the stop that it had in the source."""
    for word in source.words:
        bare = word.removesuffix(".")
        if bare[-1:].isalpha() and bare not in source.words and word not in output:
            output = re.sub(rf"(?<!\S){re.escape(bare)}(?=[ ,;:)]|$)", r"\g<0>.", output, count=1)
    return output


def with_units(output: str, source: Sentence) -> str:
    """Spells a number and the short word after it as the source does, as in `5 MB` or `9 a.m.`"""
    for match in re.finditer(
        r"(?<![\w.,:])(\d[\d.,:]*) ((?:[A-Za-z]\.){2}|[A-Za-z]{1,4}\b)", source.text
    ):
        letters = r"\.?".join(match[2].replace(".", ""))
        stop = r"\.?" if match[2].endswith(".") else ""
        run_together = rf"(?<![\w.,:]){re.escape(match[1])} ?{letters}\b{stop}"
        if match[0] not in output:
            output = re.sub(run_together, match[0], output, count=1, flags=re.IGNORECASE)
    return output


def with_fixed_spaces(output: str, written: str) -> str:
    """Puts back each no-break space whose two neighbours still stand together."""
    for left, space, right in re.findall(r"(\w+|\S)([\xa0\u202f])(?=(\w+|\S))", written):
        pair = rf"(?<!\w){re.escape(left)} {re.escape(right)}(?!\w)"
        if found := re.search(pair, output):
            at = found.start() + len(left)
            output = output[:at] + space + output[at + 1 :]
    return output


def with_ending(output: str, source: Sentence) -> str:
    """Gives natural text the source's final punctuation, or its lack of any."""
    last = plain_form(source.words[-1])
    if last in ('"', "'") or re.search(r"[.?!][\"']$", output):
        return output
    # An abbreviation's stop also ends its sentence.
    ending = last if _FINAL_MARK.fullmatch(last) else ("." if last.endswith(".") else "")
    tokens = tokenizer.tokenize(output)
    while tokens and _FINAL_MARK.fullmatch(tokens[-1].text):
        output = output[: tokens.pop().start].rstrip()
    return output if ending == "." and output.endswith(".") else output + ending
