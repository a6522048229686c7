"""A data set in Rasa's NLU YAML. New examples are spliced in, so every other byte stays."""

import bisect
import dataclasses
import math
import re
from collections.abc import Iterator

import yaml

from paracore.errors import InputError
from paracore.io.lines import TextFile
from sowreap.augmenting import outputs, rasa_markup
from sowreap.augmenting.examples import Addition, Additions, Example

_STRING, _MAP, _LIST = (f"tag:yaml.org,2002:{name}" for name in ("str", "map", "seq"))
_FIRST_DASH = re.compile(r"[\r\n]( *)-")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_NO_ROOM = "write this intent's examples on lines of their own, under `examples: |`"
_NO_DASH = "each example must be one line that opens with a dash"
_NO_EXAMPLES = "this intent has no `examples`"


@dataclasses.dataclass(frozen=True)
class _Entry:
    """An example, with what is needed to write its paraphrases."""

    example: Example
    item: yaml.Node | None  # Its item in a list. A line of a block string has none.
    end: int  # The offset in the file at which its intent's examples end.
    indent: str


def _field(node: yaml.Node, name: str) -> tuple[yaml.Node, yaml.Node] | None:
    """Returns the key and the value of a map's field."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((pair for pair in pairs if pair[0].value == name), None)


def _text_node(item: yaml.Node) -> yaml.ScalarNode | None:
    field = _field(item, "text")
    node = field[1] if field else item
    return node if isinstance(node, yaml.ScalarNode) else None


def _written_examples(node: yaml.Node) -> Iterator[tuple[int, str | None, yaml.Node | None]]:
    """Yields each example's line number, its annotated text and its item.

    A line that is neither an example nor a comment has no text.
    """
    if isinstance(node, yaml.ScalarNode):
        first = node.start_mark.line + (2 if node.style == "|" else 1)
        for offset, line in enumerate(node.value.split("\n")):
            if (line := line.strip()) and not line.startswith("#"):
                written = line[1:] if line.startswith("-") else None
                yield first + (offset if node.style == "|" else 0), written, None
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            text = _text_node(item)
            yield item.start_mark.line + 1, text.value if text else "", item


def _has_room(key: yaml.Node, node: yaml.Node) -> bool:
    """Tells whether lines can be added to the examples, which an alias or `[a, b]` rules out."""
    if node.start_mark.index < key.end_mark.index:
        return False
    return node.style == "|" if isinstance(node, yaml.ScalarNode) else not node.flow_style


def _new_lines(item: yaml.Node | None, written: str) -> list[str]:
    """Returns a new example in the form of its original, whose metadata it shares."""
    old = _text_node(item) if item else None
    if item is None or old is None:
        return [f"- {written}"]
    ending = "\n" if old.value.endswith("\n") else ""
    new: yaml.Node = yaml.ScalarNode(_STRING, written + ending, style=old.style)
    if item is not old:
        pairs = [(key, new if value is old else value) for key, value in item.value]
        new = yaml.MappingNode(_MAP, pairs, flow_style=False)
    items = yaml.SequenceNode(_LIST, [new], flow_style=False)
    return yaml.serialize(items, allow_unicode=True, width=math.inf).splitlines()


class RasaDataset:
    def __init__(self, path: str, encoding: str | None):
        self._dialect = outputs.dialect_of(path, encoding)
        self._text = TextFile(path, self._dialect.encoding).read()
        try:
            documents = list(yaml.compose_all(self._text, yaml.SafeLoader))
        except (yaml.YAMLError, RecursionError) as error:
            cause = " ".join(re.sub(r'in "<unicode string>",', "at", str(error)).split())
            raise InputError(f"{path} is not valid YAML: {cause[:300]}") from error
        marks = ((token.start_mark, token.end_mark) for token in yaml.scan(self._text))
        self._token_ends = [end.index for start, end in marks if end.index > start.index]
        self._entries: list[_Entry] = []
        for document in documents:
            nlu = _field(document, "nlu")
            if nlu and isinstance(nlu[1], yaml.SequenceNode):
                for item in nlu[1].value:
                    self._entries += self._entries_of(item)
        if all(entry.example.error == _NO_EXAMPLES for entry in self._entries):
            raise InputError(f"{path} has no `intent` with `examples` under the key `nlu`")

    def _end_of(self, node: yaml.Node) -> int:
        """Returns the end of a node's last line, before any blank lines and comments."""
        end = self._token_ends[bisect.bisect_right(self._token_ends, node.end_mark.index) - 1]
        while self._text[end - 1].isspace():
            end -= 1
        rest = _REST_OF_LINE.match(self._text, end)
        return rest.end() if rest else end

    def _entries_of(self, item: yaml.Node) -> Iterator[_Entry]:
        intent, examples = _field(item, "intent"), _field(item, "examples")
        if not intent:
            return
        if not examples:
            place = f"line {item.start_mark.line + 1}"
            yield _Entry(Example(place, "", error=_NO_EXAMPLES), None, 0, "")
            return
        key, node = examples
        dash = _FIRST_DASH.search(self._text, key.end_mark.index)
        layout_error = None if _has_room(key, node) else _NO_ROOM
        for line, written, own in _written_examples(node):
            text, slots = rasa_markup.parsed((written or "").strip())
            error = _NO_DASH if written is None else layout_error
            example = Example(f"line {line}", text, str(intent[1].value), slots, error=error)
            yield _Entry(example, own, self._end_of(node), dash[1] if dash else "")

    def examples(self) -> Iterator[Example]:
        return (entry.example for entry in self._entries)

    def can_hold(self, example: Example, addition: Addition) -> bool:
        written = rasa_markup.annotated(addition.text, addition.slots)
        is_one_line = len(written.splitlines()) == 1
        reads_back = rasa_markup.parsed(written) == (addition.text, addition.slots)
        return is_one_line and reads_back and self._dialect.can_encode(written)

    def write(self, output: str, additions: Additions) -> None:
        with outputs.writer(output, self._dialect) as write:
            done = 0
            for entry, own in zip(self._entries, additions, strict=True):
                for addition in own:
                    write(self._text[done : entry.end])
                    done = max(done, entry.end)
                    written = rasa_markup.annotated(addition.text, addition.slots)
                    for line in _new_lines(entry.item, written):
                        write(self._dialect.newline + entry.indent + line)
            write(self._text[done:])
