"""The default REAP: T5 with a low-rank adapter.

python launch/train.py --config=configs/reap_t5.py --config.data=RECORDS

On a GPU host, add --config.batch_pieces=4096.
"""

from ml_collections import ConfigDict

from paracore.training.config import pairs_config


def get_config() -> ConfigDict:
    config = pairs_config("reap_t5")
    config.revision = 2
    config.model = {"base": "google/flan-t5-base", "rank": 16, "identity_tags": True}
    config.softmax_pieces = 4096  # The size of the sampled softmax; 0 uses the whole vocabulary.

    # Each of these is a share of the examples.
    config.phrasal_orders = 1.0  # The share with the phrasal order instead of the paper's.
    config.no_order = 0.35  # The share of the reordered examples whose order is hidden.
    config.placeholders = 0.1
    config.lowercase = 0.08

    # Pairs that restate a sentence loosely teach a model to leave things out, and an order in many
    # parts, which mostly comes of a failed alignment, teaches it to ignore orders.
    config.select.length_ratio = (0.74, 1.35)
    config.select.overlap = (0.4, 1.0)
    config.max_cuts = 6

    config.steps = 2400
    config.learning_rate = 1.5e-3
    config.warmup_steps = 20
    config.decay_share = 0.6
    config.pack = True  # Each row holds as many examples as fit.
    config.batch_pieces = 320
    config.buckets = (80,)
    config.eval_every = 400
    config.dev_examples = 300
    return config
