"""CPGN as in the paper: an LSTM with copy, and an encoder for each constraint.

python launch/train.py --config=configs/cpgn.py --config.data=RECORDS

The paper trains a model for each row of its Table 1. For one of those, name the row's constraints
and turn their dropout off: --config.constraints=length,include --config.constraint_dropout=0.
"""

from ml_collections import ConfigDict

from paracore.training.config import pairs_config


def get_config() -> ConfigDict:
    config = pairs_config("cpgn")
    config.model = {
        "word_width": 300,
        "width": 512,
        "symbol_width": 56,
        "constraint_width": 128,
        "dropout": 0.1,
    }
    config.constraints = "length,top2,tree,similarity,include,exclude"
    config.constraint_dropout = 0.5  # Dropout lets one model serve every subset of constraints.
    config.varied_draws = False  # Only patterns of one or two words and whole trees are drawn.
    config.near_pairs = 0.0  # The share of examples whose source is altered towards the target.

    config.steps = 100_000
    config.learning_rate = 2e-3
    config.warmup_steps = 200
    config.clip_norm = 5.0
    config.batch_pieces = 1024
    config.buckets = (12, 18, 26, 38, 60)
    config.eval_every = 2000
    return config
