"""The cost of hard constraints: the same beam search with and without them.

Each sentence must keep two of its words, lose a third, and stay within two words of its length.
"""

import dataclasses

import timing

from paracore import cli, controls
from paracore.requests import Request
from paracore.text.patterns import words_in
from paracore.text.style import Sentence
from paracore.work import Options
from sowreap_jax import reap


def _bound(job: reap.Job) -> reap.Job:
    words = sorted(set(words_in(job.sentence.text.lower())), key=lambda word: (-len(word), word))
    count = len(job.sentence.text.split())
    asked = Request(
        "", include=words[:2], exclude=words[2:3], length=(max(count - 2, 2), count + 2)
    )
    return dataclasses.replace(job, demands=controls.read_controls(asked).demands)


def main() -> None:
    writer, search = reap.load_reap(), Options().search(controlled=True)
    free = [reap.Job(Sentence.of(text), None) for text in timing.sentences(128)]
    bound = list(map(_bound, free))
    without, _, _ = timing.warmed(lambda: writer.search(free, search))
    seconds, compiling, _ = timing.warmed(lambda: writer.search(bound, search))
    timing.report(
        free_seconds=without, seconds=seconds, compile_seconds=compiling, ratio=seconds / without
    )


if __name__ == "__main__":
    cli.run(main)
