"""Makes an output end as its source does."""

import re

from paracore.text import tokens as tokenizer
from paracore.text.style import Sentence
from paracore.text.tokens import plain_form

_FINAL_MARK = re.compile(r"[.?!,;:…]+")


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
