"""SOW as in the paper, plus an output that says whether a phrase is likely to flip at all.

python launch/train.py --config=configs/sow.py --config.data=RECORDS
"""

from ml_collections import ConfigDict

from paracore.training.config import pairs_config


def get_config() -> ConfigDict:
    config = pairs_config("sow")
    config.model = {"layers": 2, "width": 256, "inner_width": 256, "heads": 8, "dropout": 0.1}
    config.flip_loss = 8.0  # The weight of the loss on the output that predicts a flip.

    config.min_phrase_score = 0.6  # Rules from weaker phrase alignments are mostly context.
    config.monotone_rules = 0.15  # The chance of using a MONOTONE rule; every FLIP rule is used.
    config.rules_per_pair = 6  # This cap per epoch stops long sentences crowding out the rest.

    config.steps = 5000
    config.learning_rate = 1e-3
    config.warmup_steps = 300
    config.batch_pieces = 768
    config.buckets = (6, 8, 11, 15, 22)
    config.eval_every = 1000
    return config
