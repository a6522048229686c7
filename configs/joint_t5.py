"""The default CPGN: one low-rank adapter for T5 that can also serve as REAP.

python launch/train.py --config=configs/joint_t5.py --config.data=RECORDS

It learns sooner from a REAP adapter of the same base and rank: --config.init_from=DIR.
On a GPU host, add --config.batch_pieces=4096.
"""

from ml_collections import ConfigDict

from paracore.training.config import pairs_config


def get_config() -> ConfigDict:
    config = pairs_config("joint_t5")
    config.model = {"base": "google/flan-t5-base", "rank": 16, "identity_tags": True}
    config.model.input_gain = 8.0  # At `cpgn_t5.py`'s 2, this base barely notices the features.
    config.model.spelt_length = True  # A length is also given in words, as in "shorter 3".
    config.softmax_pieces = 4096  # The size of the sampled softmax; 0 uses the whole vocabulary.
    config.select.length_ratio = (0.6, 1.6)
    config.select.overlap = (0.4, 1.0)
    config.placeholders = 0.1  # The share of the examples with placeholders.
    config.lowercase = 0.08

    # REAP's examples. `reap_t5.py` explains the last three settings.
    config.reap_share = 0.2  # Their share of the pairs whose lengths are in the next range.
    config.reap_length_ratio = (0.74, 1.35)
    config.phrasal_orders = 1.0
    config.no_order = 0.35
    config.max_cuts = 6

    # CPGN's examples. `cpgn_t5.py` explains the settings that have no comment here.
    config.constraints = "length,top2,tree,similarity,include,exclude"
    config.constraint_dropout = 0.0
    config.varied_draws = True
    config.near_pairs = 0.2
    config.constraint_shares = {  # The share of the examples that have each constraint.
        "length": 0.65,
        "top2": 0.3,
        "tree": 0.17,
        "similarity": 0.25,
        "include": 0.5,
        "exclude": 0.45,
    }
    config.manners = 0.65  # The share with REAP's tag for how much is reworded and reordered.

    config.steps = 2400
    config.learning_rate = 1e-3
    config.warmup_steps = 20
    config.decay_share = 0.6
    config.batch_pieces = 320
    config.buckets = (80,)
    config.eval_every = 400
    config.dev_examples = 300
    return config
