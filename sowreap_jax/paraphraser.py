"""SOW-REAP from raw text to paraphrases."""

import dataclasses
import functools
import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from paracore import passages, requests
from paracore.decoding import selection
from paracore.decoding.rejection import surface_fault
from paracore.decoding.search import Search
from paracore.decoding.selection import Candidate, Pool
from paracore.errors import InputError, isolating_errors
from paracore.metrics import entailment, similarity
from paracore.nn import bert
from paracore.passages import Part
from paracore.requests import Request, Result
from paracore.syntax import orders
from paracore.syntax.parser import Parse, load_parser
from paracore.text.style import Sentence
from sowreap_jax import planning, reordering
from sowreap_jax.planning import Plan
from sowreap_jax.reap import Draft, Job, load_reap
from sowreap_jax.reordering import Reordering
from sowreap_jax.sow import Sow

log = logging.getLogger("sowreap")

Folder = str | os.PathLike[str]


@dataclasses.dataclass(frozen=True)
class _Options:
    num: int
    seed: int
    nofilter: bool
    search: Search


@dataclasses.dataclass
class _Work:
    """One sentence on its way through the pipeline."""

    request: Request
    part: Part
    parse: Parse
    pool: Pool
    plans: list[Plan] = dataclasses.field(default_factory=list)

    def fault(self, draft: str, natural: str) -> str | None:
        if not self.part.masked.is_intact(draft):
            return "damaged a protected span"
        if any(candidate.text == natural for candidate in self.pool.waiting):
            return "duplicated another"
        tagged = zip(self.parse.words, self.parse.tags, strict=True)
        names = [word for word, tag in tagged if tag.startswith("NNP")]
        return surface_fault(self.part.natural, natural, names)


class SowReap:
    """Paraphrases English text. Make one with `SowReap.load()`."""

    def __init__(
        self, model: Path | None, sow: Path | None, parser: str, encoder: str, entailment: str
    ):
        self._reap = load_reap(model)
        self._sow = Sow.load(sow)
        self._parser = load_parser(parser)
        self._encoder = similarity.WordEncoder(encoder)
        self._selector = selection.Selector(self._parser, self._encoder, entailment)
        if not self._reap.uses_order:
            log.warning("warning: %s was trained without orders, and will ignore them", model)

    @classmethod
    def load(
        cls,
        model: Folder | None = None,
        *,
        sow: Folder | None = None,
        parser: Folder = "builtin",
        encoder: Folder = bert.MINILM,
        entailment: Folder = entailment.DEFAULT_MODEL,
    ) -> "SowReap":
        """Loads the shipped models, or others.

        Args:
            model: A REAP training run or export.
            sow: A SOW training run or export.
            parser: `builtin`, `stanza`, or a trained parser's folder.
            encoder: The name or folder of the encoder for alignment and BERTScore.
            entailment: The name or folder of the meaning filter's entailment model.
        """
        folders = [None if folder is None else Path(folder) for folder in (model, sow)]
        return cls(folders[0], folders[1], str(parser), str(encoder), str(entailment))

    def paraphrase(
        self,
        texts: str | Request | Iterable[str | Request],
        *,
        num: int = 5,
        seed: int = 0,
        order: Sequence[int] | None = None,
        follow: str | None = None,
        nofilter: bool = False,
        beam: int = 2,
        top_k: int | None = None,
    ) -> list[Result]:
        """Returns one result for each text, in order. A text that cannot be served gets an `error`.

        Args:
            texts: Sentences or paragraphs. A `Request` carries its own `order` or `follow`.
            num: The most paraphrases of each text.
            seed: Decides which words each candidate tries to change, and any sampling.
            order: The rank of each token in the output, from 1.
            follow: A sentence whose word order, but never its words, to take.
            nofilter: Return the best candidate of each order, with nothing rejected.
            beam: The width of the beam search.
            top_k: Sample from this many likeliest pieces, in place of beam search.
        """
        limits = {"num": (num, requests.MAX_NUM), "beam": (beam, 32), "top_k": (top_k, 1000)}
        for name, (value, most) in limits.items():
            if (value is not None or name != "top_k") and not (
                isinstance(value, int) and 1 <= value <= most
            ):
                raise InputError(f"{name} must be a whole number from 1 to {most}, not {value!r}")
        search = (
            Search(1, top_k=top_k)
            if top_k
            else Search(beam, results=1 if nofilter else min(beam, 2))
        )
        serve = functools.partial(self._serve, _Options(num, seed, nofilter, search))
        asked = requests.as_requests(texts, Request("", order=order, follow=follow))
        results: list[Result] = []
        for start in range(0, len(asked), requests.CHUNK):
            chunk = asked[start : start + requests.CHUNK]
            for request, outcome in zip(chunk, isolating_errors(serve, chunk), strict=True):
                results.append(
                    requests.failure(request, outcome)
                    if isinstance(outcome, InputError)
                    else outcome
                )
        return results

    def _serve(self, options: _Options, asked: Sequence[Request]) -> list[Result]:
        split = [passages.split(request, self._reap.mask) for request in asked]
        owned = [
            (request, part) for request, parts in zip(asked, split, strict=True) for part in parts
        ]
        parses = self._parser.parse([part.tokens for _, part in owned])
        works = [
            _Work(request, part, parse, Pool(Candidate(part.natural)))
            for (request, part), parse in zip(owned, parses, strict=True)
        ]
        self._plan(works, options)
        drafts = self._write(works, options)
        if options.nofilter:
            self._measure_similarity(works)
            for work in works:
                work.pool.chosen = work.pool.waiting
        else:
            self._select([work.pool for work in works], drafts, options.num)
        pools = iter(work.pool for work in works)
        return [
            passages.assemble(request, parts, [next(pools) for _ in parts], options.num)
            for request, parts in zip(asked, split, strict=True)
        ]

    def _given_orders(self, works: Sequence[_Work]) -> list[Sequence[int] | None]:
        """Each request's `order`, or the one that its `follow` implies."""
        following = [work for work in works if work.request.follow is not None]
        sources = self._encoder.encode([work.parse.words for work in following])
        guides = self._encoder.encode(
            [Sentence.of(w.request.follow or "").words for w in following]
        )
        implied = (
            orders.phrasal(work.parse.words, work.parse.heads, similarity.word_similarity(a, b))
            for work, a, b in zip(following, sources, guides, strict=True)
        )
        return [w.request.order if w.request.follow is None else next(implied) for w in works]

    def _plan(self, works: Sequence[_Work], options: _Options) -> None:
        given = self._given_orders(works)
        free = [work.parse for work, order in zip(works, given, strict=True) if order is None]
        flips = iter(reordering.find_flips(self._sow, free, self._encoder.static_vectors))
        for work, order in zip(works, given, strict=True):
            if order is None:
                found = reordering.search(work.parse.tree, next(flips), 2 * options.num + 4)
            else:
                found = [Reordering(tuple(orders.rearranged(range(len(order)), order)))]
            plan = planning.one_for_each_order if options.nofilter else planning.varied
            brief = planning.Brief(work.parse, work.part.masked.sentence, options.num, options.seed)
            if any(map(str.isalpha, work.part.natural)):  # Not a list's "1.", say.
                work.plans = plan(brief, found, order is None)

    def _write(
        self, works: Sequence[_Work], options: _Options
    ) -> dict[Candidate, tuple[Job, Draft]]:
        """Fills the pools, less the candidates that need no model to reject."""
        planned = [(work, plan) for work in works for plan in work.plans]
        written = self._reap.write([plan.job for _, plan in planned], options.search)
        origins = {}
        for (work, plan), drafts in zip(planned, written, strict=True):
            if not drafts:
                work.pool.rejected["ran past the length limit"] += 1
            for draft in drafts:
                natural, styled = work.part.finish(draft.text)
                if not options.nofilter and (fault := work.fault(draft.text, natural)):
                    work.pool.rejected[fault] += 1
                    continue
                candidate = Candidate(
                    natural, styled, draft.score, plan.job.order or (), plan.rules
                )
                work.pool.waiting.append(candidate)
                origins[candidate] = plan.job, draft
        return origins

    def _measure_similarity(self, works: Sequence[_Work]) -> None:
        pairs = [(work.pool.source, c) for work in works for c in work.pool.waiting]
        scores = self._encoder.bertscores([(source.text, c.text) for source, c in pairs])
        for (_, candidate), score in zip(pairs, scores, strict=True):
            candidate.similarity = score

    def _select(
        self, pools: Sequence[Pool], origins: dict[Candidate, tuple[Job, Draft]], num: int
    ) -> None:
        self._selector.compare(pools)
        candidates = [candidate for pool in pools for candidate in pool.waiting]
        fluencies = self._reap.fluency([origins[candidate] for candidate in candidates])
        for candidate, fluency in zip(candidates, fluencies, strict=True):
            candidate.weigh_fluency(origins[candidate][1].log_prob + fluency)
        self._selector.fill(pools, num)
