"""Measures the cost of hard constraints by timing the same beam search with and without them.

Each sentence must keep two of its words, lose a third, and stay within two words of its length.
"""

import dataclasses

import timing

from paracore.pipeline import controls
from paracore.pipeline.decode import usual_search
from paracore.pipeline.requests import parse_controls
from paracore.runtime import exports
from paracore.text.patterns import words_in
from paracore.text.style import Sentence
from paracore.types import Options
from sowreap_cli import cli
from sowreap_jax import reap
from sowreap_jax.kinds import REAP_KINDS, REAP_WEIGHTS


def _bound(job: reap.ReapJob) -> reap.ReapJob:
    words = sorted(set(words_in(job.sentence.text.lower())), key=lambda word: (-len(word), word))
    count = len(job.sentence.text.split())
    asked = {"include": words[:2], "exclude": words[2:3], "length": (max(count - 2, 2), count + 2)}
    return dataclasses.replace(job, hard_controls=controls.enforced(parse_controls(asked)))


def main() -> None:
    model, search = (
        exports.load_model(REAP_WEIGHTS, REAP_KINDS),
        usual_search(Options(), is_controlled=True),
    )
    free = [reap.ReapJob(Sentence.of(text), None) for text in timing.sentences(128)]
    bound = list(map(_bound, free))
    without, _, _ = timing.warmed(lambda: model.search(free, search))
    seconds, compiling, _ = timing.warmed(lambda: model.search(bound, search))
    timing.report(
        free_seconds=without, seconds=seconds, compile_seconds=compiling, ratio=seconds / without
    )


if __name__ == "__main__":
    cli.run(main)
