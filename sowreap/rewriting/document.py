"""Turns a document into a request for each sentence, and their results into the new document."""

import collections
import dataclasses
import itertools
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from paracore.errors import InputError
from paracore.io.items import Serve
from paracore.pipeline.requests import parse_controls
from paracore.types import Request, Result
from sowreap.rewriting import sentences
from sowreap.rewriting.changes import Change, Rewritten, Unchanged
from sowreap.rewriting.glossary import Glossary, Terms
from sowreap.rewriting.plain import PlainText
from sowreap.rewriting.stand_ins import StandIns, stand_ins
from sowreap.rewriting.syntax import NEWLINE, SPACES, Block, Edit, Role, Syntax, edited, partners
from sowreap.rewriting.wrapping import Layout

log = logging.getLogger("sowreap")

T = TypeVar("T")

# This is above the default of `paraphrase`, since a sentence that stays does no harm.
MIN_QUALITY = 0.7

_BOM = "\ufeff"
_SIGNS = re.compile(r"[*_`\[\]<>{}|\\$~^#]")  # Some dialect gives each of these a meaning.
_NO_PARAPHRASE = "no trustworthy paraphrase was found"
_TANGLED = "its markup cannot be carried through a paraphrase"
_DAMAGING = "its paraphrase would have changed the document's markup or layout"


@dataclasses.dataclass(frozen=True, eq=False)
class _Sentence:
    block: Block
    start: int
    end: int
    stand_ins: StandIns | None

    @property
    def text(self) -> str:
        return SPACES.sub(" ", self.block.source[self.start : self.end])

    @property
    def line(self) -> int:
        return self.block.line + len(NEWLINE.findall(self.block.source, 0, self.start))


@dataclasses.dataclass(frozen=True)
class _Proposal:
    sentence: _Sentence
    edit: Edit
    quality: float


def _syntax(text: str, is_markdown: bool) -> Syntax:
    if not is_markdown:
        return PlainText(text)
    from sowreap.rewriting.markdown import Markdown  # Its parser is slow to import.

    return Markdown(text)


def _signs(text: str) -> collections.Counter[str]:
    return collections.Counter(_SIGNS.findall(text))


def _accepted(untried: list[T], is_sound: Callable[[list[T]], bool], done: list[T]) -> list[T]:
    """Adds to `done` the items with which it stays sound. Halving finds the few that fail."""
    if not untried or is_sound(done + untried):
        return done + untried
    if len(untried) == 1:
        return done
    half = len(untried) // 2
    return _accepted(untried[half:], is_sound, _accepted(untried[:half], is_sound, done))


def _by_block(proposals: list[_Proposal]) -> Iterator[tuple[Block, list[_Proposal]]]:
    for block, group in itertools.groupby(proposals, lambda proposal: proposal.sentence.block):
        yield block, list(group)


class Document:
    """A text to rewrite. Serve its `requests`, and pass their results to `rewritten`."""

    def __init__(self, text: str, is_markdown: bool, encoding: str = "utf-8"):
        if not isinstance(text, str):
            raise InputError(f"give the document as a string, not as {type(text).__name__}")
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._text, self._encoding = text.removeprefix(_BOM), encoding
        self._syntax = _syntax(self._text, is_markdown)
        self._layout = Layout.of(self._text, self._syntax)
        self._sentences = []
        for block in self._syntax.blocks:
            marks = self._syntax.marks(block.source)
            for start, end in sentences.spans(block, marks):
                prepared = stand_ins(block.source, marks, start, end)
                self._sentences.append(_Sentence(block, start, end, prepared))

    def requests(
        self, glossary: Glossary, strength: str | None, min_quality: float | None
    ) -> list[Request]:
        given = {"strength": strength, "min_quality": min_quality}
        parse_controls({name: value for name, value in given.items() if value is not None})
        prepared = (sentence.stand_ins for sentence in self._sentences if sentence.stand_ins)
        requests = [
            Request(
                sentence.text,
                id=number,
                protect=glossary.found_in(sentence.prose()) or None,
                strength=strength,
                min_quality=MIN_QUALITY if min_quality is None else min_quality,
            )
            for number, sentence in enumerate(prepared, 1)
        ]
        if glossary.terms and requests and not any(request.protect for request in requests):
            log.warning(
                "warning: no term of the glossary, such as %r, is in a sentence to reword",
                glossary.terms[0][:80],
            )
        return requests

    def _propose(self, sentence: _Sentence, prepared: StandIns, result: Result) -> _Proposal | str:
        """Returns the edit that a result calls for, or the reason why there is none."""
        if result.error or not result.paraphrases or result.paraphrases[0].text == prepared.text:
            return result.error or _NO_PARAPHRASE
        best = result.paraphrases[0]
        text = prepared.restore(best.text)
        if not text or not _signs(text) <= _signs(sentence.text):
            return _DAMAGING
        try:
            text.encode(self._encoding)
        except UnicodeError:
            return f"its paraphrase cannot be written in {self._encoding}"
        return _Proposal(sentence, Edit(sentence.start, sentence.end, text), best.quality)

    def _markup(self, source: str) -> collections.Counter[tuple[str, ...]]:
        marks = self._syntax.marks(source)
        pairs = [(opening.text, closing.text) for opening, closing in partners(marks).items()]
        alone = [(mark.text,) for mark in marks if mark.role in (Role.KEPT, Role.BREAK)]
        return collections.Counter([*pairs, *alone])

    def _keeps_markup(self, proposals: list[_Proposal]) -> bool:
        source = proposals[0].sentence.block.source
        return self._markup(edited(source, (p.edit for p in proposals))) == self._markup(source)

    def _written(self, proposals: list[_Proposal]) -> str:
        edits = []
        for block, group in _by_block(proposals):
            text = self._layout.laid_out(block, [proposal.edit for proposal in group])
            edits.append(Edit(block.start, block.start + len(block.source), text))
        return edited(self._text, edits)

    def _harmless(self, proposals: list[_Proposal]) -> list[_Proposal]:
        """Returns the proposals after which each block, and then the document, parses as before."""
        structure = self._syntax.structure(self._text)

        def keeps_structure(chosen: list[_Proposal]) -> bool:
            return self._syntax.structure(self._written(chosen)) == structure

        passed = []
        for _, group in _by_block(proposals):
            passed += _accepted(group, self._keeps_markup, [])
        return _accepted(passed, keeps_structure, [])

    def rewritten(self, results: Iterable[Result]) -> Rewritten:
        """Builds the new document from the results of `requests`, which must be in order."""
        asked = [(s, s.stand_ins) for s in self._sentences if s.stand_ins]
        reasons, proposals = dict.fromkeys(self._sentences, _TANGLED), []
        for (sentence, prepared), result in zip(asked, results, strict=True):
            outcome = self._propose(sentence, prepared, result)
            if isinstance(outcome, str):
                reasons[sentence] = outcome
            else:
                reasons[sentence] = _DAMAGING  # This is dropped if the proposal proves harmless.
                proposals.append(outcome)
        accepted, changes = self._harmless(proposals), []
        for proposal in accepted:
            sentence, after = proposal.sentence, SPACES.sub(" ", proposal.edit.text)
            changes.append(Change(sentence.line, sentence.text, after, proposal.quality))
            del reasons[sentence]
        unchanged = [Unchanged(s.line, s.text, reason) for s, reason in reasons.items()]
        return Rewritten(self._bom + self._written(accepted), changes, unchanged)


def rewrite(
    text: str,
    serve: Serve,
    *,
    markdown: bool = True,
    strength: str | None = None,
    glossary: Terms = (),
    min_quality: float | None = None,
) -> Rewritten:
    """Rewords each sentence of a document with the first paraphrase that `serve` gives for it."""
    document = Document(text, markdown)
    requests = document.requests(Glossary(glossary), strength, min_quality)
    return document.rewritten(serve(requests) if requests else [])
