"""Counts wrong and missed cuts: sentence_splitters.py [CONLLU ...]. Install the rivals first."""

import itertools
import re
import sys
from collections.abc import Callable
from pathlib import Path

import blingfire
import conllu
import pysbd
import sentencex
from syntok import segmenter

from paracore.text.sentences import split_passage
from paracore.text.style import Style

# Each returns the offsets at which its sentences start.
SPLITTERS: dict[str, Callable[[str], list[int]]] = {
    "ours": lambda t: [run[0].start for run in split_passage(t, Style.of(t).tokenize(t))],
    "pysbd": lambda t: [s.start for s in pysbd.Segmenter(char_span=True).segment(t)],
    "syntok": lambda t: [s[0].offset for block in segmenter.analyze(t) for s in block],
    "sentencex": lambda t: _starts(t, sentencex.segment("en", t)),
    "blingfire": lambda t: _starts(t, blingfire.text_to_sentences(t).split("\n")),
}


def _starts(text: str, sentences: list[str]) -> list[int]:
    visible = [match.start() for match in re.finditer(r"\S", text)]
    lengths = [len("".join(s.split())) for s in sentences if s.strip()]
    return [visible[n] for n in itertools.accumulate(lengths[:-1])]


def passages(treebanks: list[str]) -> dict[str, list[list[str]]]:
    """Returns pairs of sentences: the model-written ones, and neighbours in the treebanks."""
    lines = Path(__file__).with_name("abbreviations.txt").read_text("utf-8").splitlines()
    sets = {"model-written": [line.split(" | ") for line in lines if line[0] != "#"]}
    for path in treebanks:
        gold = conllu.parse(Path(path).read_text("utf-8"), fields=("id", "form"))
        for pair in zip(gold[::2], gold[1::2], strict=False):
            texts = [sentence.metadata["text"] for sentence in pair]
            if all(re.search(r"[.?!][\"'”’)]*$", text) for text in texts):
                short = any(re.fullmatch(r"([A-Za-z]+\.)+", w["form"]) for s in pair for w in s)
                sets.setdefault(f"gold, {'with' if short else 'no'} abbreviation", []).append(texts)
    return sets


def main() -> None:
    for (title, pairs), name in itertools.product(passages(sys.argv[1:]).items(), SPLITTERS):
        found = [(len(a) + 1, set(SPLITTERS[name](f"{a} {b}")) - {0}) for a, b in pairs]
        wrong = sum(len(cuts - {true}) for true, cuts in found)
        missed = sum(true not in cuts for true, cuts in found)
        print(f"{title} ({len(pairs)})\t{name}\t{wrong} wrong\t{missed} missed")


if __name__ == "__main__":
    main()
