"""The default REAP: T5 with a low-rank adapter.

python launch/train.py --config=configs/reap_t5.py --config.data=RECORDS

On a GPU host, add --config.model.base=google/flan-t5-base --config.batch_pieces=4096.
"""

from ml_collections import ConfigDict

from paracore.training.config import pairs_config


def get_config() -> ConfigDict:
    config = pairs_config("reap_t5")
    config.model = {"base": "google-t5/t5-small", "rank": 24}
    config.softmax_pieces = 4096  # The size of the sampled softmax; 0 uses the whole vocabulary.

    # Shares of the examples.
    config.phrasal_orders = 0.9  # With the phrasal, not the paper's, order.
    config.no_order = 0.1  # With no order: the model then scores candidates for ranking.
    config.placeholders = 0.12
    config.lowercase = 0.2

    config.select.facts_kept = (1, 1)
    config.select.length_ratio = (0.7, 1.4)
    config.select.bertscore = (0.7, 2.0)

    config.steps = 3200
    config.learning_rate = 2e-3
    config.warmup_steps = 50
    config.decay_share = 0.8
    config.batch_pieces = 384
    config.buckets = (11, 15, 20, 25, 31, 39, 52, 90)
    config.eval_every = 1600
    config.dev_examples = 300
    return config
