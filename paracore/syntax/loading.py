"""Loads a parser by its name."""

from pathlib import Path

from paracore.errors import InputError
from paracore.syntax.builtin import BuiltinParser
from paracore.syntax.parser import Parser
from paracore.syntax.stanza_parser import StanzaParser


def load_parser(name: str = "builtin") -> Parser:
    """Loads `builtin`, `stanza`, or the folder of a parser trained with configs/parser.py."""
    if name == "stanza":
        return StanzaParser()
    if name != "builtin" and not Path(name).is_dir():
        raise InputError(f"the parser must be builtin, stanza or a folder, not {name!r}")
    return BuiltinParser.load(None if name == "builtin" else Path(name))
