"""Writes a rewritten document's changes as one HTML page, for review."""

import difflib
import html
import re

from sowreap.rewriting.changes import Change, Rewritten

_TOKEN = re.compile(r"\s*(?:\w+(?:['’-]\w+)*|\S)")
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; }
h1, p { overflow-wrap: anywhere; }
article { border-top: 1px solid #8885; padding: 0.6rem 0; }
article p { margin: 0.3rem 0; }
small { opacity: 0.75; }
del { background: #f443; }
ins { background: #2b54; }
</style>
"""


def _marked(tokens: list[str], tag: str) -> str:
    """Wraps tokens in a tag, and leaves the space before them outside it."""
    text = "".join(tokens)
    words = text.lstrip()
    return f"{text.removesuffix(words)}<{tag}>{html.escape(words)}</{tag}>" if words else ""


def _compared(change: Change) -> tuple[str, str]:
    """Returns the old and the new sentence as HTML, with the words that differ marked."""
    old, new = _TOKEN.findall(change.before), _TOKEN.findall(change.after)
    old_words, new_words = ([token.strip() for token in tokens] for tokens in (old, new))
    matcher = difflib.SequenceMatcher(None, old_words, new_words, autojunk=False)
    before, after = "", ""
    for verdict, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if verdict == "equal":
            before += html.escape("".join(old[old_start:old_end]))
            after += html.escape("".join(new[new_start:new_end]))
        else:
            before += _marked(old[old_start:old_end], "del")
            after += _marked(new[new_start:new_end], "ins")
    return before, after


def _entry(caption: str, *sentences: str) -> str:
    paragraphs = "".join(f"<p>{sentence}</p>" for sentence in sentences)
    return f"<article><small>{html.escape(caption)}</small>{paragraphs}</article>"


def as_html(rewritten: Rewritten, name: str) -> str:
    """Returns the page for the document called `name`. It loads nothing, and runs no script."""
    title, summary = html.escape(f"Changes to {name}"), rewritten.summary().capitalize()
    parts = [f"<title>{title}</title>", f"<h1>{title}</h1>", f"<p>{summary}.</p>"]
    if rewritten.changes:
        parts.append("<h2>Changed</h2>")
        parts.append("<p>Lines are the original's. Quality runs from 0 to 1.</p>")
    for change in rewritten.changes:
        caption = f"Line {change.line}, quality {change.quality:.2f}"
        parts.append(_entry(caption, *_compared(change)))
    if rewritten.unchanged:
        parts.append("<h2>Stayed</h2>")
    for sentence in rewritten.unchanged:
        parts.append(_entry(f"Line {sentence.line}: {sentence.reason}", html.escape(sentence.text)))
    return _HEAD + "\n".join(parts) + "\n</html>\n"
