"""REAP as in the paper: a small transformer with order embeddings and a coverage loss.

python launch/train.py --config=configs/reap.py --config.data=RECORDS
"""

from ml_collections import ConfigDict

from paracore.training.config import pairs_config


def get_config() -> ConfigDict:
    config = pairs_config("reap")
    config.model = {
        "layers": 2,
        "width": 256,
        "inner_width": 256,
        "heads": 8,
        "dropout": 0.1,
        "use_order": True,  # False gives the paper's plain transformer.
    }
    config.coverage = True
    config.phrasal_orders = 0.0  # The share of examples with the phrasal, not the paper's, order.

    config.select.shorter_length = (8, 1000)
    config.select.length_ratio = (0.75, 1.5)
    config.select.reordering = (0.35, 1000.0)
    config.monotone_weight = 0.02  # A few such pairs teach the model the identity order too.

    # The paper holds Adam at 1e-4 for 50 epochs. Warm-up and decay allow a higher rate, but
    # at 1.5e-3, with coverage, the model may never learn to read its source.
    config.steps = 100_000
    config.learning_rate = 7e-4
    config.warmup_steps = 200
    config.batch_pieces = 768
    config.buckets = (16, 24, 32, 48, 72)
    config.eval_every = 2000
    return config
