"""REAP as in the paper: a small transformer with order embeddings and a coverage loss.

python launch/train.py --config=configs/reap.py --config.data=RECORDS
"""

from ml_collections import ConfigDict

from paracore.training.config import pairs_config


def get_config() -> ConfigDict:
    config = pairs_config("reap")
    config.revision = 2
    config.model = {
        "layers": 2,
        "width": 256,
        "inner_width": 256,
        "heads": 8,
        "dropout": 0.1,
        "use_order": True,  # False gives the paper's plain transformer.
    }
    config.coverage = True
    # The share of the steps before the coverage loss starts. The paper's is 0, but coverage rewards
    # any attention that moves, so the model first learns where to attend.
    config.coverage_start = 0.2
    config.phrasal_orders = 0.0  # The share of examples with the phrasal, not the paper's, order.

    config.select.shorter_length = (8, 1000)
    config.select.length_ratio = (0.75, 1.5)
    config.select.reordering = (0.35, 1000.0)
    config.monotone_weight = 0.02  # A few such pairs teach the model the identity order too.

    # The paper holds Adam at 1e-4 for 50 epochs. Warm-up and decay allow a higher rate.
    config.steps = 100_000
    config.patience = 0  # An early stop would cut the coverage schedule short.
    config.learning_rate = 7e-4
    config.warmup_steps = 200
    config.batch_pieces = 768
    config.buckets = (16, 24, 32, 48, 72)
    config.eval_every = 2000
    return config
