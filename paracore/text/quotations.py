"""Finds direct quotations, which a paraphrase must not reword."""

import re

from paracore.text.tokens import STRAIGHT_QUOTES

_INSIDE = r"(?:(?!\n\s*\n)[^\"])"  # No quotation runs past its paragraph.
_ELIDED = r"(?i:s|re|ve|ll|d|m|n|em|till?|cause|bout|round|tis|twas|\d\ds?)"  # Elisions: 'em, '99.
_QUOTATION = re.compile(
    rf"``(.+?)''"
    rf"|(?:(?<![^\s(\[:—–-])|(?<=[,*_>])(?=\"\w))\"({_INSIDE}+)\"?"  # It may never be closed.
    rf"|(?<![^\s(\[:—–])'(?!{_ELIDED}\b)(\w{_INSIDE}*?)'(?!\w)"
    rf"|^([^\"\n]+[.,?!])\"(?!\w)",  # This quotation opened before the text began.
    re.MULTILINE,
)


def quotation_spans(text: str) -> list[tuple[int, int]]:
    """Returns the start and end offsets of the text between each pair of quotation marks."""
    matches = _QUOTATION.finditer(text.translate(STRAIGHT_QUOTES))
    return [match.span(match.lastindex or 0) for match in matches]
