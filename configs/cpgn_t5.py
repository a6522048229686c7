"""CPGN alone: T5-small with a low-rank adapter.

python launch/train.py --config=configs/cpgn_t5.py --config.data=RECORDS

It learns sooner from a REAP adapter of the same base and rank: --config.init_from=DIR.
"""

from ml_collections import ConfigDict

from paracore.training.config import pairs_config


def get_config() -> ConfigDict:
    config = pairs_config("cpgn_t5")
    config.model = {"base": "google-t5/t5-small", "rank": 24}
    config.softmax_pieces = 4096  # The size of the sampled softmax; 0 uses the whole vocabulary.

    config.constraints = "length,top2,tree,similarity,include,exclude"
    config.constraint_dropout = 0.5  # Dropout lets one model serve every subset of constraints.
    config.varied_draws = True  # Draws also include phrases, several patterns and any tree depth.

    # Each of these is a share of the examples.
    config.near_pairs = 0.65  # The share whose source is altered towards the target.
    config.placeholders = 0.1
    config.lowercase = 0.15

    config.select.facts_kept = (1, 1)
    config.select.length_ratio = (0.6, 1.6)
    config.select.bertscore = (0.68, 2.0)

    config.steps = 4400
    config.learning_rate = 2e-3
    config.warmup_steps = 50
    config.decay_share = 0.7
    config.batch_pieces = 384
    config.buckets = (11, 15, 20, 25, 31, 39, 52, 80)
    config.eval_every = 550
    config.dev_examples = 300
    return config
