"""A data set in CoNLL's columns: a line for each token, with the token first and its tag last."""

import collections
import dataclasses
import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from paracore.errors import InputError
from paracore.io.lines import read_lines
from sowreap.augmenting import bio, columns, outputs
from sowreap.augmenting.examples import Addition, Additions, Example
from sowreap.augmenting.origins import Origins
from sowreap.augmenting.tokenising import Tokenising

_FIELD = re.compile(r"#\s*([^\W\d][\w-]*)\s*(?:=|:\s)\s*(.*)")  # As in `# intent = greet`.
_UNKNOWN = "_"  # What a new row has in the columns between the token and the tag.


@dataclasses.dataclass
class _Block:
    """The lines between two blank lines, which are a sentence if any of them is a token."""

    line: int
    written: list[str] = dataclasses.field(default_factory=list)
    fields: dict[str, str] = dataclasses.field(default_factory=dict)
    comments: dict[str, str] = dataclasses.field(default_factory=dict)  # Each field's own line.
    cells: list[list[str]] = dataclasses.field(default_factory=list)
    first_token: int = 0  # The position in `written` of the first token's line.

    @property
    def tokens(self) -> list[str]:
        return [cells[0] for cells in self.cells]

    @property
    def tags(self) -> list[str]:
        return [cells[-1] for cells in self.cells if len(cells) > 1]

    def add(self, line: str) -> None:
        text = line.strip()
        cells = [cell.strip() for cell in text.split("\t" if "\t" in text else None)]
        is_tagged = len(cells) > 1 and bio.TAG.fullmatch(cells[-1])
        if (field := _FIELD.fullmatch(text)) and not (is_tagged and self.cells):
            self.fields[field[1]], self.comments[field[1]] = field[2], line
        elif cells[0] != "-DOCSTART-" and (is_tagged or not text.startswith("#")):
            if not self.cells:
                self.first_token = len(self.written)
            self.cells.append(cells)
        self.written.append(line)

    def is_numbered(self) -> bool:
        """Tells whether the first column counts the tokens, and so does not hold them."""
        counted = [str(number) for number in range(1, len(self.cells) + 1)]
        return len(self.cells[0]) > 2 and self.tokens == counted


def _comments(fields: Mapping[str, Any]) -> list[str]:
    return [f"# {name} = {value}" for name, value in fields.items() if value is not None]


class ConllDataset:
    """Origins go in comments, but only if the file has such: many readers know of no comments."""

    def __init__(self, path: str, encoding: str | None, label: str | None):
        self._path, self._dialect = path, outputs.dialect_of(path, encoding)
        if not any(bio.TAG.fullmatch(tag) for block in self._sentences() for tag in block.tags):
            raise InputError(f"{path} has no line that ends in a tag such as O, B-city or I-city")
        if all(block.is_numbered() for block in self._sentences()):
            raise InputError(f"{path} numbers its tokens; the first column must hold the token")
        widths = (len(cells) for block in self._sentences() for cells in block.cells)
        [(self._width, _)] = collections.Counter(widths).most_common(1)
        names = list(dict.fromkeys(name for block in self._sentences() for name in block.fields))
        self._has_fields = bool(names)
        self._label = columns.label_name(label, names, "--label", path)
        # An original has no comment for its quality, so a file may have none at all.
        implied = [name.replace("origin", "quality") for name in names]
        self._origins = Origins.of([*names, *implied], self._fields)
        self._tokenising = Tokenising((block.tokens, block.tags) for block in self._sentences())

    def _blocks(self) -> Iterator[_Block]:
        lines = read_lines(self._path, self._dialect.encoding)
        for is_blank, group in itertools.groupby(lines, lambda line: not line[1].strip()):
            if not is_blank:
                numbered = list(group)
                block = _Block(numbered[0][0])
                for _, line in numbered:
                    block.add(line)
                yield block

    def _sentences(self) -> Iterator[_Block]:
        return (block for block in self._blocks() if block.cells)

    def _fields(self) -> Iterator[dict[str, str]]:
        return (block.fields for block in self._sentences())

    def _example(self, block: _Block) -> Example:
        label = columns.label_of(block.fields.get(self._label or ""))
        is_original = self._origins.is_original(block.fields)
        example = Example(f"line {block.line}", "", label, is_original=is_original)
        example = bio.with_tokens(example, block.tokens, block.tags, self._tokenising)
        odd = [" ".join(cells) for cells in block.cells if len(cells) != self._width]
        if odd and not example.error:  # A token with a space in it would lose its later words.
            error = f"{odd[0]!r} does not have {self._width} columns, as most lines do"
            return dataclasses.replace(example, error=error)
        return example

    def examples(self) -> Iterator[Example]:
        return map(self._example, self._sentences())

    def can_hold(self, example: Example, addition: Addition) -> bool:
        is_tagged = bio.tagged(example, addition, self._tokenising) is not None
        return is_tagged and self._dialect.can_encode(addition.text)

    def _original(self, block: _Block, number: int) -> list[str]:
        if not (block.cells and self._has_fields):
            return block.written
        added = _comments(self._origins.missing(block.fields, number))
        return [*block.written[: block.first_token], *added, *block.written[block.first_token :]]

    def _new(self, block: _Block, number: int, addition: Addition) -> list[str]:
        """Returns a new sentence. Other comments than the label may be true only of the old one."""
        tokens, tags = bio.tagged(self._example(block), addition, self._tokenising) or ([], [])
        lines = _comments({"text": " ".join(tokens)}) if "text" in block.fields else []
        lines += [line for name, line in block.comments.items() if name == self._label]
        if self._has_fields:
            lines += _comments(self._origins.of_new_row(block.fields, number, addition.quality))
        separator = "\t" if "\t" in block.written[block.first_token].strip() else " "
        middle = [_UNKNOWN] * (self._width - 2)
        pairs = zip(tokens, tags, strict=True)
        return lines + [separator.join([token, *middle, tag]) for token, tag in pairs]

    def write(self, output: str, additions: Additions) -> None:
        newline = self._dialect.newline
        with outputs.writer(output, self._dialect) as write:
            number = 0
            for block in self._blocks():
                number += bool(block.cells)
                write(newline.join(self._original(block, number)) + newline * 2)
            pairs = zip(self._sentences(), additions, strict=True)
            for number, (block, own) in enumerate(pairs, 1):
                for addition in own:
                    write(newline.join(self._new(block, number, addition)) + newline * 2)
