"""Parses text, a sentence or paragraph a line: parse --input=FILE|- [--format=ptb|conllu]."""

from absl import flags

from paracore.errors import InputError
from paracore.io.lines import read_lines
from paracore.io.tally import Tally
from paracore.runtime.batching import chunks
from paracore.syntax.loading import load_parser
from paracore.syntax.parser import parse_lines
from sowreap_cli import cli

_INPUT = flags.DEFINE_string("input", None, "A text file, or - for standard input.")
_ENCODING = flags.DEFINE_string("encoding", None, "The input's, if not UTF-8, -16 or Windows-1252.")
_PRETOKENIZED = flags.DEFINE_bool("pretokenized", False, "A line is one sentence, split at spaces.")
_FORMAT = flags.DEFINE_enum("format", "ptb", ["ptb", "conllu"], "The output's format.")
_PARSER = flags.DEFINE_string("parser", "builtin", "builtin, stanza, or a trained parser's folder.")


def main() -> None:
    if not _INPUT.value:
        raise InputError("give --input=FILE, or --input=- for standard input")
    parser, lines = load_parser(_PARSER.value), read_lines(_INPUT.value, _ENCODING.value)
    tally = Tally()
    for chunk in chunks(lines, 256):
        parsed = parse_lines(parser, [line for _, line in chunk], _PRETOKENIZED.value)
        for (number, line), parses in zip(chunk, parsed, strict=True):
            failed = isinstance(parses, InputError)
            tally.add(f"line {number}: {parses}" if failed else None)
            sentences = [] if isinstance(parses, InputError) else parses
            if _FORMAT.value == "ptb":
                print(" ".join(parse.to_ptb() for parse in sentences))
                continue
            for index, parse in enumerate(sentences, 1):
                text = line[parse.tokens[0].start : parse.tokens[-1].end]
                print(f"# sent_id = {number}-{index}\n# text = {text}\n{parse.to_conllu()}")
    tally.finish()


if __name__ == "__main__":
    cli.run(main)
