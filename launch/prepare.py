"""Turns pair files into training records: prepare --input=FILE[,FILE...] --output=DIR."""

import dataclasses
import re
from pathlib import Path

from absl import flags

from paracore.errors import InputError
from paracore.runtime import files
from sowreap_cli import cli, pair_flags

flags.adopt_module_key_flags(pair_flags)
_INPUT = flags.DEFINE_list("input", None, "Pair files: plain, gz or xz.")
_OUTPUT = flags.DEFINE_string("output", None, "The folder to write, or to finish writing.")
_LABEL = flags.DEFINE_string("label", None, "In a table with labels, that of the paraphrases.")
_REVERSIBLE = flags.DEFINE_list(
    "reversible", [], "Corpora (file names less extensions) that people wrote both sides of."
)
_KEEP = flags.DEFINE_list("keep", [], "CORPUS=N,...: prepare only its N most instructive pairs.")
_SEED = flags.DEFINE_integer("seed", 0, "Another seed makes --keep pick other pairs.")
_MAX_TOKENS = flags.DEFINE_integer("max_tokens", 80, "Drop pairs with a longer side.")
_DEV_SHARE = flags.DEFINE_float("dev_share", 0.01, "The share of groups held out.")
_VOCAB_SIZE = flags.DEFINE_integer("vocab_size", 8000, "Subwords in the SentencePiece vocabulary.")
_PARSER = flags.DEFINE_string("parser", "builtin", "builtin, stanza, or a trained parser's folder.")
_BEAM = flags.DEFINE_string(
    "beam_options", None, "Run on Apache Beam with these runner flags, which may be empty."
)
_STAGING = flags.DEFINE_string(
    "staging", None, "For Beam: a folder or gs:// URL that workers reach."
)


def main() -> None:
    if not _INPUT.value or not _OUTPUT.value:
        raise InputError("give both --input=FILE[,FILE...] and --output=DIR")
    output, keep = files.local_folder(_OUTPUT.value, "--output"), {}
    for item in _KEEP.value:
        if not (match := re.fullmatch(r"(.+)=(\d+)", item)):
            raise InputError(f"--keep takes CORPUS=N, not {item!r}")
        keep[match[1]] = int(match[2])
    from input_pipeline import prepare, survey
    from paracore.judging.similarity import WordEncoder
    from paracore.syntax.loading import load_parser

    settings = survey.Settings(
        reversible=_REVERSIBLE.value,
        keep=keep,
        max_tokens=_MAX_TOKENS.value,
        dev_share=_DEV_SHARE.value,
        vocab_size=_VOCAB_SIZE.value,
        seed=_SEED.value,
        **dataclasses.asdict(pair_flags.reading(_LABEL.value)),
    )
    inputs, parser = [Path(name) for name in _INPUT.value], load_parser(_PARSER.value)
    beam = None if _BEAM.value is None else prepare.Beam(_BEAM.value, _PARSER.value, _STAGING.value)
    manifest = prepare.prepare(inputs, output, settings, parser, WordEncoder(), beam)
    kept = "kept {train} pairs for training and {dev} for dev".format(**manifest["kept"])
    print("\n".join([*survey.describe(manifest["dropped"]), kept]))


if __name__ == "__main__":
    cli.run(main)
