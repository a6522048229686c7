"""Readers of treebanks: NAME.SPLIT.trees (a tree a line) and NAME.SPLIT.conllu."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

from paracore.errors import InputError
from paracore.io.conllu import GoldSentence, read_sentences
from paracore.io.lines import read_lines
from paracore.syntax import trees

_SPLICED = ("NML", "NX")  # Treebanks disagree on the structure inside noun phrases.


def read_trees(path: Path) -> Iterator[GoldSentence]:
    for number, line in read_lines(path):
        if not line.strip():
            continue
        try:
            tree, words = trees.read_tree(line)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        chains = {
            span: kept
            for span, labels in tree.chains().items()
            if (kept := tuple(label for label in labels if label not in _SPLICED))
        }
        yield GoldSentence(words, tree.tags(), chains)


def read_split(folder: Path, split: str) -> dict[str, list[GoldSentence]]:
    """Returns each treebank's sentences. Its .trees and .conllu files must hold the same ones."""
    banks = {
        p.name.split(".")[0]: list(read_trees(p)) for p in sorted(folder.glob(f"*.{split}.trees*"))
    }
    for path in sorted(folder.glob(f"*.{split}.conllu*")):
        name, sentences = path.name.split(".")[0], list(read_sentences(read_lines(path), path))
        if name in banks:
            if [len(s.words) for s in sentences] != [len(s.words) for s in banks[name]]:
                raise InputError(f"{path} and its .trees file do not hold the same sentences")
            both = zip(sentences, banks[name], strict=True)
            sentences = [dataclasses.replace(a, chains=b.chains) for a, b in both]
        banks[name] = sentences
    if not any(banks.values()):
        raise InputError(f"{folder} has no NAME.{split}.trees or NAME.{split}.conllu sentences")
    return banks
