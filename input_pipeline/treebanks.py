"""Readers of treebanks: NAME.SPLIT.trees (a tree a line) and NAME.SPLIT.conllu."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

from paracore.errors import InputError
from paracore.syntax import dependencies, trees
from paracore.text import files

_SPLICED = ("NML", "NX")  # Treebanks disagree on the structure inside noun phrases.


@dataclasses.dataclass(frozen=True)
class GoldSentence:
    words: list[str]
    tags: list[str]
    chains: dict[trees.Span, tuple[str, ...]] | None = None
    heads: list[int] | None = None


def read_trees(path: Path) -> Iterator[GoldSentence]:
    for number, line in files.read_lines(path):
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


def read_conllu(path: Path) -> Iterator[GoldSentence]:
    rows: list[list[str]] = []
    number = 0
    for number, line in files.read_lines(path):
        columns = line.split("\t")
        if not line.strip():
            yield from _conllu_sentence(rows, f"{path}, line {number}")
            rows = []
        elif line.startswith("#"):
            continue
        elif len(columns) != 10 or (columns[0].isdigit() and not columns[6].isdigit()):
            raise InputError(f"{path}, line {number}: expected ten columns with a numeric head")
        elif columns[0].isdigit():  # Not a multiword token or an empty node.
            rows.append(columns)
    yield from _conllu_sentence(rows, f"{path}, line {number}")


def _conllu_sentence(rows: list[list[str]], place: str) -> Iterator[GoldSentence]:
    if rows:
        heads = [int(row[6]) for row in rows]
        if not dependencies.is_tree(heads):
            raise InputError(f"{place}: the heads of the sentence that ends here are not a tree")
        yield GoldSentence([row[1] for row in rows], [row[4] for row in rows], heads=heads)


def read_split(folder: Path, split: str) -> dict[str, list[GoldSentence]]:
    """Each treebank's sentences. A treebank with both layers must list the same sentences."""
    banks = {
        p.name.split(".")[0]: list(read_trees(p)) for p in sorted(folder.glob(f"*.{split}.trees*"))
    }
    for path in sorted(folder.glob(f"*.{split}.conllu*")):
        name, sentences = path.name.split(".")[0], list(read_conllu(path))
        if name in banks:
            if [len(s.words) for s in sentences] != [len(s.words) for s in banks[name]]:
                raise InputError(f"{path} and its .trees file do not hold the same sentences")
            both = zip(sentences, banks[name], strict=True)
            sentences = [dataclasses.replace(a, chains=b.chains) for a, b in both]
        banks[name] = sentences
    if not any(banks.values()):
        raise InputError(f"{folder} has no NAME.{split}.trees or NAME.{split}.conllu sentences")
    return banks
