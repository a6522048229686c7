"""Stanza behind the parser interface. It is given our tokens, so their offsets stay valid."""

from collections.abc import Sequence
from typing import Any

from paracore.errors import InputError
from paracore.syntax.parser import Parse, check_length
from paracore.syntax.trees import Tree
from paracore.text.tokens import Token, plain_form


def _convert(node: Any, start: int) -> Tree:
    """Converts Stanza's tree by node, as its printed form is ambiguous if a token holds a space."""
    if node.is_preterminal():
        return Tree(node.label, start, start + 1)
    children: list[Tree] = []
    for child in node.children:
        children.append(_convert(child, children[-1].end if children else start))
    return Tree(node.label, start, children[-1].end, tuple(children))


class StanzaParser:
    def __init__(self, folder: str | None = None):
        """Reads the English models from `folder`, $STANZA_RESOURCES_DIR or Stanza's own default."""
        try:
            import stanza
        except ModuleNotFoundError as error:
            raise InputError("Stanza is not installed; run: pip install '.[stanza]'") from error
        self.name = f"stanza-{stanza.__version__}"
        try:
            self._pipeline = stanza.Pipeline(
                "en",
                processors="tokenize,pos,lemma,depparse,constituency",
                tokenize_pretokenized=True,
                download_method=None,
                logging_level="ERROR",
                **({"dir": folder} if folder else {}),
            )
        except FileNotFoundError as error:
            raise InputError(
                f"Stanza's English models are missing ({error}); get them with: "
                "python -c \"import stanza; stanza.download('en')\""
            ) from error

    def parse(self, sentences: Sequence[Sequence[Token]]) -> list[Parse]:
        for tokens in sentences:
            check_length(tokens)
        if not sentences:
            return []
        document = self._pipeline([[plain_form(t.text) for t in tokens] for tokens in sentences])
        return [
            Parse(
                tuple(tokens), _convert(found.constituency, 0), tuple(w.head for w in found.words)
            )
            for tokens, found in zip(sentences, document.sentences, strict=True)
        ]
