"""Cuts the page's text into the sentences that it rewords one by one."""

from typing import Any

from paracore.pipeline import values
from paracore.text.sentences import sentence_spans


def cut(text: str) -> dict[str, Any]:
    """Returns each sentence with the text before it, and the text after the last one.

    The page gets strings and no offsets, since JavaScript does not count in code points.
    """
    sentences, done = [], 0
    for start, end in sentence_spans(values.text("text", text)):
        sentences.append({"before": text[done:start], "original": text[start:end]})
        done = end
    return {"sentences": sentences, "ending": text[done:]}
