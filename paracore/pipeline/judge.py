"""Step 5: passes or rejects each candidate, by the exact rules and then by the learned judge."""

from collections.abc import Sequence

from paracore.judging import rules
from paracore.judging.judge import Judge
from paracore.pipeline import controls
from paracore.pipeline.candidate import Candidate
from paracore.pipeline.pool import Pool
from paracore.pipeline.tools import Tools
from paracore.syntax.templates import Template
from paracore.text.tokens import MAX_TOKENS, tokenize

Found = Sequence[tuple[Pool, Candidate]]

_DISOBEYED = "did not obey {}"
WRONG_LENGTH = _DISOBEYED.format("length")


def _changed(pool: Pool, candidate: Candidate) -> str | None:
    """Names what the candidate fails to keep of the source, or says that it changes nothing."""
    segment, free = pool.segment, pool.hard_controls.named_words()
    if not segment.masked.is_intact(candidate.masked):
        return "damaged a protected span"
    tagged = zip(pool.parse.words, pool.parse.tags, strict=True)
    names = [word for word, tag in tagged if tag.startswith("NNP")]
    if broken := rules.exact_fault(segment.natural, candidate.text, names, free):
        return broken
    if segment.is_quoted and pool.must_change:  # The user's control can be met nowhere else.
        return None
    return "reworded a quotation" if rules.misquotes(candidate.text, segment.quoted, free) else None


def keeps_facts(pool: Pool, candidate: Candidate) -> bool:
    return candidate.words == pool.source.words or not _changed(pool, candidate)


def fault(pool: Pool, candidate: Candidate) -> str | None:
    """Names the first exact rule that the candidate breaks."""
    segment, hard, text = pool.segment, pool.hard_controls, candidate.text
    if not pool.options.nohard:
        for name, holds in controls.held(pool.controls, segment.written, candidate.styled).items():
            if not holds:
                return _DISOBEYED.format(name)
        if hard and (strain := rules.strain(segment.natural, text, hard)):
            return strain
    if pool.is_analysed and len(tokenize(text)) > MAX_TOKENS:
        return "ran past the length limit"
    if pool.options.nofilter:
        return None
    if changed := _changed(pool, candidate):
        return changed
    return "duplicated another" if tuple(candidate.words) in pool.judged else None


def _within_rules(found: Found) -> Found:
    """Keeps the candidates that break no exact rule. A text that breaks one is counted once."""
    kept = []
    for pool, candidate in found:
        if candidate.text in pool.faulted:
            continue
        if broken := fault(pool, candidate):
            pool.faulted[candidate.text] = candidate
            pool.rejected[broken] += 1
        else:
            pool.judged.add(tuple(candidate.words))
            kept.append((pool, candidate))
    return kept


def measure_similarity(found: Found, tools: Tools) -> None:
    scores = tools.encoder.bertscores([(pool.source.text, c.text) for pool, c in found])
    for (_, candidate), score in zip(found, scores, strict=True):
        candidate.similarity = score


def _analyse(found: Found, tools: Tools) -> None:
    measure_similarity(found, tools)
    parses = tools.parser.parse([tokenize(candidate.text or "*") for _, candidate in found])
    for (_, candidate), parse in zip(found, parses, strict=True):
        candidate.tree = Template.of(parse.tree)


def qualities(asked: Sequence[tuple[Pool, str]], scorer: Judge) -> list[float]:
    """Scores each text as a paraphrase of its pool's source, but none of them twice."""
    new = list(dict.fromkeys((pool, text) for pool, text in asked if text not in pool.qualities))
    scores = scorer.qualities([(pool.source.text, text) for pool, text in new])
    for (pool, text), quality in zip(new, scores, strict=True):
        pool.qualities[text] = quality
    return [pool.qualities[text] for pool, text in asked]


def judge(found: Found, tools: Tools) -> None:
    """Adds each candidate to its pool's `passed`, or counts it in `rejected`."""
    kept, passed = _within_rules(found), []
    scores = qualities([(pool, candidate.text) for pool, candidate in kept], tools.judge)
    for (pool, candidate), quality in zip(kept, scores, strict=True):
        candidate.quality = quality
        pool.best_quality = max(pool.best_quality, quality)
        if quality >= pool.min_quality:
            pool.passed.append(candidate)
            passed.append((pool, candidate))
        else:
            pool.rejected[f"had a quality under {pool.min_quality:g}"] += 1
    _analyse([(pool, c) for pool, c in passed if pool.is_analysed], tools)
    for pool, candidate in passed:
        for name, (fits, cost) in controls.fits(pool.controls, pool.parse.words, candidate).items():
            candidate.fits[name] = fits
            candidate.misfit += cost
