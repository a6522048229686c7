"""Step 4: decodes each job with the model, and turns the hypotheses into candidates."""

import collections
import dataclasses
import math
import statistics
from collections.abc import Sequence
from typing import Any

from paracore.pipeline.candidate import Candidate
from paracore.pipeline.pool import Pool
from paracore.search.beam import Search
from paracore.search.text_model import Job, TextModel
from paracore.types import Options

FREE_BEAM, CONTROLLED_BEAM = 2, 4


def usual_search(options: Options, is_controlled: bool) -> Search:
    if options.top_k:
        return Search(1, top_k=options.top_k)
    beams = options.beam or (CONTROLLED_BEAM if is_controlled else FREE_BEAM)
    return Search(beams, results=1 if options.nofilter else min(beams, 4 if is_controlled else 2))


def is_controlled(pool: Pool, job: Job) -> bool:
    """Tells whether a job needs the wider search. One that only finds edits does not."""
    return bool(job.hard_controls) if pool.is_recombinable else pool.is_controlled


def _least_sure_first(model: TextModel[Any], job: Job, log_probs: Sequence[float]) -> list[str]:
    """Ranks the bannable words whose first subword is in no other word, since a ban acts on it."""
    subwords, counts = model.codec.encode(job.sentence), collections.Counter(job.sentence.words)
    firsts = {word: model.codec.first_subword(word) for word in counts if word in job.bannable}
    sureness = {
        word: log_probs[subwords.index(first)]
        for word, first in firsts.items()
        if subwords.count(first) == counts[word]
    }
    return sorted(sureness, key=sureness.__getitem__)


def with_bans(model: TextModel[Any], asked: Sequence[tuple[Pool, Job]]) -> list[Job]:
    """Turns each `ban_rank` into a logit bias, by making the model copy each sentence once."""
    new = {pool: job for pool, job in asked if job.ban_rank is not None and pool.to_ban is None}
    scored = model.subword_log_probs([(job.copying(), job.sentence.text) for job in new.values()])
    for (pool, job), log_probs in zip(new.items(), scored, strict=True):
        pool.to_ban = _least_sure_first(model, job, log_probs)

    def banning(pool: Pool, job: Job) -> Job:
        if job.ban_rank is None or not pool.to_ban:
            return job
        ban = dict.fromkeys(pool.to_ban[job.ban_rank : job.ban_rank + 1], -math.inf)
        return dataclasses.replace(job, logit_bias={**job.logit_bias, **ban})

    return [banning(pool, job) for pool, job in asked]


def decode(
    model: TextModel[Any], asked: Sequence[tuple[Pool, Job]], search: Search
) -> list[tuple[Pool, Candidate]]:
    """Returns the candidates. A job that gave no hypothesis counts as a rejection in its pool."""
    candidates, generated = [], model.generate(with_bans(model, asked), search)
    for (pool, job), hypotheses in zip(asked, generated, strict=True):
        if not hypotheses and job.hard_controls:
            pool.rejected["could not meet the constraints naturally"] += 1
        elif not hypotheses:
            pool.rejected["ran past the length limit"] += 1
        for found in hypotheses:
            natural, styled = pool.segment.finish(found.text)
            candidate = Candidate(
                natural, styled, found.text, found.mean_log_prob, job.shown_order, job.rules
            )
            candidates.append((pool, candidate))
    return candidates


def score_recombined(model: TextModel[Any], pools: Sequence[Pool]) -> None:
    """Gives each chosen candidate that no search wrote its log-probability under the model."""
    chosen = ((pool.first_job, candidate) for pool in pools for candidate in pool.chosen)
    unscored = [(job, candidate) for job, candidate in chosen if job and candidate.is_recombined]
    scored = model.subword_log_probs([(job.copying(), c.masked) for job, c in unscored])
    for (_, candidate), log_probs in zip(unscored, scored, strict=True):
        candidate.log_prob = statistics.fmean(log_probs)
