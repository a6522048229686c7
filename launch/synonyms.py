"""Rebuilds the shipped synonym table: synonyms.py --input=FILE[,FILE...] --output=FILE."""

from absl import flags

from input_pipeline import pairs, synonym_mining
from paracore import cli
from paracore.text import synonyms

_INPUT = flags.DEFINE_list("input", None, "Pair files.", required=True)
_OUTPUT = flags.DEFINE_string("output", None, "The JSON file to write.", required=True)


def main() -> None:
    rows = (row for path in _INPUT.value for row in pairs.read_pairs(path))
    table = synonym_mining.mine(row for row in rows if isinstance(row, pairs.Pair))
    synonyms.write(_OUTPUT.value, table)
    print(f"found synonyms for {len(table)} words")


if __name__ == "__main__":
    cli.run(main)
