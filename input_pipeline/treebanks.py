"""Readers of treebanks: NAME.SPLIT.trees (a tree a line) and NAME.SPLIT.conllu."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from paracore.errors import InputError
from paracore.syntax import dependencies, trees
from paracore.text import files
from paracore.text.tables import Line

_SPLICED = ("NML", "NX")  # Treebanks disagree on the structure inside noun phrases.
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s+id\s*=)?(.*)")


@dataclasses.dataclass(frozen=True)
class GoldSentence:
    words: list[str]
    tags: list[str]
    chains: dict[trees.Span, tuple[str, ...]] | None = None
    heads: list[int] | None = None
    text: str = ""  # As it was written, if the file says.
    line: int = 0
    document: str = dataclasses.field(default="", repr=False)  # Its `# newdoc id`, if any.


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


def _conllu_sentence(block: Sequence[Line], path: str | Path) -> Iterator[GoldSentence]:
    rows, text = [], ""
    for number, line in block:
        columns = line.split("\t")
        if line.startswith("#"):
            text = line.partition("=")[2].strip() if re.match(r"#\s*text\s*=", line) else text
        elif len(columns) != 10 or not re.fullmatch("[0-9]+|_", columns[6]):
            raise InputError(f"{path}, line {number}: expected ten columns with a numeric head")
        elif columns[0].isdigit():  # Not a multiword token or an empty node.
            rows.append(columns)
    heads = [int(row[6]) for row in rows if row[6] != "_"]
    if heads and not (len(heads) == len(rows) and dependencies.is_tree(heads)):
        raise InputError(f"{path}, line {block[0][0]}: this sentence's heads are not a tree")
    if rows:
        words, tags = [row[1] for row in rows], [row[4] for row in rows]
        yield GoldSentence(words, tags, heads=heads or None, text=text, line=block[0][0])


def conllu_sentences(lines: Iterable[Line], path: str | Path) -> Iterator[GoldSentence]:
    document = ""
    for is_filled, group in itertools.groupby(lines, lambda line: bool(line[1].strip())):
        if is_filled:
            block = list(group)
            for _, line in block:
                if opening := _NEW_DOCUMENT.match(line):
                    document = opening[1].strip()
            for sentence in _conllu_sentence(block, path):
                yield dataclasses.replace(sentence, document=document)


def read_conllu(path: Path) -> Iterator[GoldSentence]:
    return conllu_sentences(files.read_lines(path), path)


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
