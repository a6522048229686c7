"""Prints the real sentences on which quality is measured, a quarter from each of four sources.

sample_sentences.py --news=news_test.tsv --trees=mctb.test.trees --support=banking77_dev.csv
"""

import csv
import random
from collections.abc import Iterable
from pathlib import Path

from absl import flags

from input_pipeline import pairs, treebanks
from paracore.io.lines import read_lines
from paracore.text import style
from paracore.text.sentences import split_sentences
from paracore.text.tokens import plain_form, tokenize
from sowreap_cli import cli

_NEWS = flags.DEFINE_string("news", None, "Pairs, whose sources are used.", required=True)
_TREES = flags.DEFINE_string("trees", None, "A treebank, whose words are used.", required=True)
_SUPPORT = flags.DEFINE_string("support", None, "A CSV file with a text column.", required=True)
_EVERYDAY = flags.DEFINE_string(
    "everyday", str(Path(__file__).with_name("everyday_test.txt")), "A sentence a line."
)
_EACH = flags.DEFINE_integer("each", 50, "How many from each source.")
_WORDS = range(4, 41)


def _sample(texts: Iterable[str]) -> list[str]:
    """Returns a sample of the texts that are single sentences of 4 to 40 words."""
    usable = [
        text
        for text in dict.fromkeys(" ".join(text.split()) for text in texts)
        if len(text.split()) in _WORDS and len(split_sentences(tokenize(text))) == 1
    ]
    return random.Random(0).sample(usable, min(_EACH.value, len(usable)))


def _joined(words: list[str]) -> str:
    return style.join(list(map(plain_form, words)), style.natural_spaces(words)).replace(" - ", "-")


def main() -> None:
    sources = (
        (pair.source for pair in pairs.read_test_set(_NEWS.value)),
        (_joined(tree.words) for tree in treebanks.read_trees(Path(_TREES.value))),
        (row["text"] for row in csv.DictReader(f"{x}\n" for _, x in read_lines(_SUPPORT.value))),
        (line for _, line in read_lines(_EVERYDAY.value)),
    )
    print("\n".join(text for texts in sources for text in _sample(texts)))


if __name__ == "__main__":
    cli.run(main)
