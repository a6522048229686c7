"""Scores a parser on a folder of treebanks: parser_scores.py --treebanks=DIR [--split=test]."""

import json
from pathlib import Path

from absl import flags

from paracore.syntax.loading import load_parser
from sowreap_cli import cli

_TREEBANKS = flags.DEFINE_string("treebanks", None, "NAME.SPLIT.trees and .conllu.", required=True)
_SPLIT = flags.DEFINE_string("split", "test", "dev or test.")
_PARSER = flags.DEFINE_string("parser", "builtin", "builtin, stanza, or a trained parser's folder.")


def main() -> None:
    from input_pipeline import parser_task, treebanks

    parser = load_parser(_PARSER.value)
    for name, bank in treebanks.read_split(Path(_TREEBANKS.value), _SPLIT.value).items():
        scores = {k: round(v, 2) for k, v in parser_task.score_parser(parser, bank).items()}
        print(json.dumps({"treebank": name, **scores}), flush=True)


if __name__ == "__main__":
    cli.run(main)
