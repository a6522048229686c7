"""The judge: an entailment model with a low-rank adapter.

python launch/train.py --config=configs/judge.py --config.data=LABELS.tsv[,MORE.tsv]
"""

from ml_collections import ConfigDict

from paracore.training.config import base_config


def get_config() -> ConfigDict:
    config = base_config("judge")
    config.model = {"base": "cross-encoder/nli-deberta-v3-base", "rank": 16}
    config.dev_share = 0.08  # The share of the connected groups of sentences that is held out.
    config.corrections = 0.5  # The chance, in an epoch, that a correction is used as a good pair.

    # These name more files, between commas. A share is their pairs in an epoch per pair of `data`.
    config.extra_labels = ""  # Labelled pairs that no paraphraser wrote, such as PAWS.
    config.extra_share = 0.15
    config.paraphrases = ""  # Good pairs, of which half are corrupted.
    config.paraphrase_share = 0.15

    config.steps = 1200
    config.learning_rate = 5e-4
    config.warmup_steps = 30
    config.decay_share = 0.7
    config.batch_pieces = 640
    config.buckets = (26, 40, 60, 104)
    config.eval_every = 600
    return config
