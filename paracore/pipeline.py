"""From raw text to paraphrases, for any model that can plan jobs and write them."""

import abc
import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from paracore import controls, passages, requests
from paracore.decoding import rewording
from paracore.decoding.selection import Candidate, Pool
from paracore.decoding.wishes import Wishes
from paracore.decoding.writer import Writer
from paracore.errors import InputError, isolating_errors
from paracore.judging import rules
from paracore.judging.judge import Judge
from paracore.metrics.lexical import bare_words
from paracore.metrics.similarity import WordEncoder
from paracore.nn.precision import check_precision
from paracore.requests import Request, Result
from paracore.syntax.parser import MAX_TOKENS, Parse, check_length, load_parser
from paracore.syntax.templates import Template
from paracore.text import language
from paracore.text.style import Style
from paracore.text.tokens import tokenize
from paracore.work import Options, Plan, Work

Folder = str | os.PathLike[str]
Rounds = Iterable[list[Plan]]  # A later round is asked for only if the earlier ones fall short.

_EXEMPLAR_DEPTH = 3


class Tools:
    """The models that every paraphraser needs beside its own."""

    def __init__(
        self, parser: Folder, encoder: Folder, judge: Folder | None, precision: str = "float32"
    ):
        check_precision(precision)
        self.precision, self._judge = precision, None if judge is None else Path(judge)
        self.parser = load_parser(str(parser))
        self.encoder = WordEncoder(str(encoder))

    @functools.cached_property
    def judge(self) -> Judge:
        """Scoring against references needs the other two, but not this."""
        return Judge.load(self._judge, self.precision)


class Paraphraser(abc.ABC):
    _refusals: dict[str, str]  # The controls that it cannot serve, and who can.

    def __init__(self, writer: Writer[Any], tools: Tools):
        self.writer, self._tools, self._judge = writer, tools, tools.judge

    @abc.abstractmethod
    def _plan(self, works: Sequence[Work]) -> list[Rounds]: ...

    def paraphrase(
        self,
        texts: str | Request | Iterable[str | Request],
        *,
        num: int = 5,
        seed: int = 0,
        order: Sequence[int] | None = None,
        follow: str | None = None,
        length: requests.Length | None = None,
        include: requests.Texts | None = None,
        exclude: requests.Texts | None = None,
        protect: requests.Texts | None = None,
        template: str | None = None,
        exemplar: str | None = None,
        similarity: float | None = None,
        min_quality: float | None = None,
        nofilter: bool = False,
        nohard: bool = False,
        beam: int | None = None,
        top_k: int | None = None,
    ) -> list[Result]:
        """Returns one result for each text, in order. A text that cannot be served gets an `error`.

        The controls, from `order` to `min_quality`, are described under `Request`. They apply to
        each text that lacks its own.

        Args:
            texts: Sentences or paragraphs, or requests with their own controls.
            num: The most paraphrases of each text.
            seed: Decides which words each candidate tries to change, and any sampling.
            nofilter: Return the best candidate of each order or request, whatever its quality.
            nohard: Leave `length`, `include`, `exclude` and `protect` to the model alone.
            beam: The width of the beam search: by default 2, or 6 under those controls.
            top_k: Sample from this many likeliest pieces, in place of beam search.
        """
        options = Options(num, seed, nofilter, nohard, beam, top_k)
        shared = Request(
            "",
            order=order,
            follow=follow,
            length=length,
            include=include,
            exclude=exclude,
            protect=protect,
            template=template,
            exemplar=exemplar,
            similarity=similarity,
            min_quality=min_quality,
        )
        return self.run(requests.as_requests(texts, shared), options)

    def run(self, asked: Sequence[Request], options: Options) -> list[Result]:
        """`paraphrase`, for the project's own commands."""
        serve = functools.partial(self._serve, options)
        results: list[Result] = []
        for start in range(0, len(asked), requests.CHUNK):
            chunk = asked[start : start + requests.CHUNK]
            for request, outcome in zip(chunk, isolating_errors(serve, chunk), strict=True):
                if isinstance(outcome, InputError):
                    outcome = requests.failure(request, outcome)
                results.append(outcome)
        return results

    def _serve(self, options: Options, asked: Sequence[Request]) -> list[Result]:
        read = [self._read(request) for request in asked]
        if options.diverse and any(found.demands for found, _ in read):
            raise InputError("diverse decoding takes no length, include, exclude or protect")
        tokens = [part.tokens for _, parts in read for part in parts]
        parses = iter(self._tools.parser.parse(tokens))
        owned = [
            [self._work(request, options, found, part, next(parses)) for part in parts]
            for request, (found, parts) in zip(asked, read, strict=True)
        ]
        works = [w for own in owned for w in own if w.part.is_prose]
        works = [w for w in works if options.nofilter or not w.pool.is_foreign]
        self._fill(dict(zip(works, map(iter, self._plan(works)), strict=True)), options)
        self._describe(works)
        return [
            passages.assemble(
                request, parts, [w.pool for w in own], options.num, found.demands, options.nohard
            )
            for request, (found, parts), own in zip(asked, read, owned, strict=True)
        ]

    def _read(self, request: Request) -> tuple[controls.Controls, list[passages.Part]]:
        found = controls.checked(request)
        for name, advice in self._refusals.items():
            if getattr(request, name) is not None:
                raise InputError(f"this model cannot serve {name}; {advice}")
        for word in found.demands.new_words(request.text):
            if not self.writer.codec.can_write(word):
                raise InputError(f"include asks for {word!r}, whose letters the model cannot write")
        return found, passages.split(request, self.writer.codec.mask)

    def _wishes(self, request: Request, template: Template | None, parse: Parse) -> Wishes:
        own, detail = Template.of(parse.tree), None
        if request.exemplar is not None:
            tokens = Style.of(request.exemplar).tokenize(request.exemplar)
            check_length(tokens)
            whole = Template.of(self._tools.parser.parse([tokens])[0].tree).with_stop_of(own)
            template, detail = whole.top(2), whole.top(_EXEMPLAR_DEPTH)
        return Wishes(template and template.with_stop_of(own), detail, request.similarity)

    def _work(
        self,
        request: Request,
        options: Options,
        found: controls.Controls,
        part: passages.Part,
        parse: Parse,
    ) -> Work:
        if isinstance(request, requests.ParsedRequest):
            parse = Parse(parse.tokens, request.tree or parse.tree, request.heads or parse.heads)
        wishes = self._wishes(request, found.template, parse)
        pool = Pool(Candidate(part.natural), wishes, changes=found.demands.changes(part.written))
        if request.min_quality is not None or options.nofilter:
            pool.min_quality = request.min_quality or 0
        pool.is_foreign = language.is_foreign(parse.words, self._tools.encoder.knows)
        return Work(request, options, part, parse, found.demands, pool)

    def _fill(self, rounds: dict[Work, Iterator[list[Plan]]], options: Options) -> None:
        """Writes, judges and chooses, round after round, until each sentence has enough."""
        while plans := {w: own for w, left in rounds.items() if (own := next(left, None))}:
            written = list(self._write(plans, options))
            pairs = [(work.part.natural, candidate.text) for work, candidate in written]
            for (work, candidate), quality in zip(
                written, self._judge.qualities(pairs), strict=True
            ):
                candidate.quality = quality
                work.pool.admit(candidate)
            self._check_wishes(
                [(w.pool, c) for w, c in written if w.pool.wishes and c in w.pool.passed]
            )
            for pool in (work.pool for work in plans):
                if options.nofilter:
                    pool.chosen = pool.passed
                else:
                    pool.choose(options.num)
            rounds = {work: rounds[work] for work in plans if work.pool.falls_short(options.num)}

    def _measure_similarity(self, found: Sequence[tuple[Pool, Candidate]]) -> None:
        scores = self._tools.encoder.bertscores([(pool.source.text, c.text) for pool, c in found])
        for (_, candidate), score in zip(found, scores, strict=True):
            candidate.similarity = score

    def _check_wishes(self, found: Sequence[tuple[Pool, Candidate]]) -> None:
        self._measure_similarity(found)
        parses = self._tools.parser.parse([tokenize(c.text or "*")[:MAX_TOKENS] for _, c in found])
        for (pool, candidate), parse in zip(found, parses, strict=True):
            facts = Template.of(parse.tree), candidate.similarity
            candidate.held, candidate.misfit = pool.wishes.held(*facts), pool.wishes.cost(*facts)

    def _describe(self, works: Sequence[Work]) -> None:
        """Works out what users are told of the chosen candidates, and choosing did not need."""
        pools = [work.pool for work in works if not work.pool.wishes]
        self._measure_similarity([(pool, candidate) for pool in pools for candidate in pool.chosen])

    def _write(
        self, plans: dict[Work, list[Plan]], options: Options
    ) -> Iterator[tuple[Work, Candidate]]:
        """The candidates, less those that an exact rule rejects."""
        for controlled in (False, True):
            chosen = [(w, p) for w in plans if w.is_controlled == controlled for p in plans[w]]
            jobs = rewording.with_bans(self.writer, [(p.job, p.rewording) for _, p in chosen])
            written = self.writer.write(jobs, options.search(controlled))
            for (work, plan), drafts in zip(chosen, written, strict=True):
                if not drafts:
                    bound = "could not meet the constraints naturally"
                    work.pool.rejected[
                        bound if plan.job.demands else "ran past the length limit"
                    ] += 1
                for text, score in drafts:
                    natural, styled = work.part.finish(text)
                    styled = work.demands.with_spans_restored(styled)
                    if natural in work.faulted:
                        continue
                    if fault := self._fault(work, text, natural, styled):
                        work.faulted.add(natural)
                        work.pool.rejected[fault] += 1
                    else:
                        yield work, Candidate(natural, styled, text, score, plan.order, plan.rules)

    def _fault(self, work: Work, draft: str, natural: str, styled: str) -> str | None:
        part, demands = work.part, work.demands
        if demands and not work.options.nohard:
            for name, met in demands.held(styled, part.written).items():
                if not met:
                    return f"did not obey {name}"
            if strain := rules.strain(part.natural, natural, demands):
                return strain
        if work.options.nofilter:
            return None
        if not part.masked.is_intact(draft):
            return "damaged a protected span"
        if fault := rules.exact_fault(part.natural, natural, work.names, demands.named_words()):
            return fault
        if rules.misquotes(natural, part.quoted, demands.named_words()):
            return "reworded a quotation"
        if (words := tuple(bare_words(natural))) in work.written:
            return "duplicated another"
        work.written.add(words)
        return None
