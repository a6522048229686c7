"""The installed command: `sowreap VERB` is `python launch/VERB.py`."""

import runpy
import sys

_VERBS = (
    "paraphrase",
    "augment",
    "rewrite",
    "judge",
    "parse",
    "prepare",
    "train",
    "papers",
    "evaluate",
    "serve",
)


def main() -> None:
    usage = f"usage: sowreap {'|'.join(_VERBS)} [flags]; a verb's --help lists its flags"
    verb = sys.argv.pop(1) if len(sys.argv) > 1 else None
    if verb in ("-h", "--help"):
        print(usage)
    elif verb in _VERBS:
        runpy.run_module(f"{__package__}.{verb}", run_name="__main__", alter_sys=True)
    else:
        sys.exit(usage)


if __name__ == "__main__":
    main()
