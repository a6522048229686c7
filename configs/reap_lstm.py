"""REAP as an LSTM with copy: CPGN's network, with the order added to what it attends to.

python launch/train.py --config=configs/reap_lstm.py --config.data=RECORDS
"""

from ml_collections import ConfigDict

from sowreap_cli.configs import cpgn, reap


def get_config() -> ConfigDict:
    config = reap.get_config()
    del config.model, config.coverage, config.coverage_start  # The rest of the recipe is REAP's.
    config.update(task="reap_lstm", model=cpgn.get_config().model)
    return config
