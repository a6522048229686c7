"""Judges `paraphrase --format=jsonl` output: quality.py --outputs=FILE.jsonl.

Needs the dev extra. The judge is a large entailment model that the product itself never uses.
"""

import itertools
import json
import statistics
from collections.abc import Sequence

import torch
import tqdm
import transformers
from absl import flags

from paracore import cli
from paracore.metrics import lexical
from paracore.metrics.bleu import Bleu
from paracore.text import files

_OUTPUTS = flags.DEFINE_string("outputs", None, "What paraphrase wrote.", required=True)
_JUDGE = flags.DEFINE_string("judge", "facebook/bart-large-mnli", "The entailment model.")
_REORDERED_BELOW = 0.7
_BATCH = 16


def entailed_both_ways(pairs: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
    """The pairs for which entailment has a probability above one half in each direction."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(_JUDGE.value)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(_JUDGE.value).eval()
    queue = sorted({*pairs, *(pair[::-1] for pair in pairs)}, key=lambda p: (len("".join(p)), p))
    entailed = set()
    for start in tqdm.trange(0, len(queue), _BATCH, disable=None):
        batch = queue[start : start + _BATCH]
        inputs = tokenizer(*map(list, zip(*batch, strict=True)), padding=True, return_tensors="pt")
        with torch.inference_mode():
            scores = model(**inputs).logits.softmax(-1)[:, model.config.label2id["entailment"]]
        entailed |= {pair for pair, score in zip(batch, scores, strict=True) if score > 0.5}
    return {pair for pair in pairs if pair in entailed and pair[::-1] in entailed}


def _is_reordered(source: str, output: str) -> bool:
    return lexical.shared_word_tau(*map(lexical.bare_words, (source, output))) < _REORDERED_BELOW


def main() -> None:
    records = [json.loads(line) for _, line in files.read_lines(_OUTPUTS.value)]
    rows = [(r["source"], [p["text"] for p in r["paraphrases"]]) for r in records]
    pairs = [(source, output) for source, outputs in rows for output in outputs]
    faithful = entailed_both_ways(pairs)
    good = [(source, [o for o in outputs if (source, o) in faithful]) for source, outputs in rows]
    bleu, mean = Bleu(), statistics.fmean
    report = {
        "entailed_percent": 100 * mean(pair in faithful for pair in pairs),
        "three_entailed_percent": 100 * mean(len(outputs) >= 3 for _, outputs in good),
        "one_reordered_percent": 100
        * mean(any(_is_reordered(s, o) for o in found) for s, found in good),
        "bleu_with_input": mean(bleu.sentence(output, source) for source, output in pairs),
    }
    if several := [outputs for _, outputs in rows if len(outputs) > 1]:
        report["bleu_between_outputs"] = mean(
            mean(bleu.sentence(a, b) for a, b in itertools.permutations(outputs, 2))
            for outputs in several
        )
    counts = {"sentences": len(rows), "outputs": len(pairs)}
    print(json.dumps(counts | {name: round(value, 1) for name, value in report.items()}))


if __name__ == "__main__":
    cli.run(main)
