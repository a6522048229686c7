"""CPGN's LSTM, with the help that it needs to learn constraints from a small corpus.

python launch/train.py --config=configs/cpgn_helped.py --config.data=RECORDS

For one constraint to a model, as in the paper, name it and turn its dropout off:
--config.constraints=include --config.constraint_dropout=0.
"""

from ml_collections import ConfigDict

from sowreap_cli.configs import cpgn


def get_config() -> ConfigDict:
    config = cpgn.get_config()
    config.task = "cpgn_helped"
    config.constraints = "length,include,exclude"  # The other kinds work too, but get no help.
    config.constraint_dropout = 0.3
    config.near_pairs = 0.5

    config.steps = 10_000
    config.learning_rate = 3e-3
    config.warmup_steps = 100
    config.eval_every = 500
    return config
