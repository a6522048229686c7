"""SCPN's parse generator. Its run is the --expander of a model that follows a full parse.

python launch/train.py --config=configs/scpn_parses.py --config.data=RECORDS
"""

from ml_collections import ConfigDict

from sowreap_cli.configs import cpgn


def get_config() -> ConfigDict:
    config = cpgn.get_config()
    del config.constraints, config.constraint_dropout, config.varied_draws, config.near_pairs
    config.update(task="scpn_parses", buckets=(32, 48, 72, 110))  # Buckets count tree symbols.
    config.model.update(word_width=56, width=256)
    return config
