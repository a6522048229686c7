"""The built-in parser: MiniLM with an adapter, and tag, span and head scorers.

python launch/train.py --config=configs/parser.py --config.data=TREEBANKS
"""

from ml_collections import ConfigDict

from paracore.training.config import base_config


def get_config() -> ConfigDict:
    config = base_config("parser")
    config.model = {
        "base": "sentence-transformers/all-MiniLM-L6-v2",
        "rank": 32,
        "width": 256,
        "dropout": 0.1,
    }
    config.skip_documents = ""  # Prefixes of CoNLL-U `newdoc` ids to leave out, between commas.
    config.lowercase = 0.15  # The share of sentences seen in lower case.
    config.join_hyphens = 0.5  # The share of sentences seen with hyphenated words as single tokens.
    config.steps = 4500
    config.batch_pieces = 640
    config.buckets = (10, 16, 22, 30, 40, 54, 80)
    config.learning_rate = 2e-3
    config.decay_share = 0.7
    config.eval_every = 1500
    config.dev_examples = 300  # The rough number of dev sentences taken from each treebank.
    return config
