"""SCPN's paraphraser, which follows a full parse. scpn_parses.py trains the parse generator.

python launch/train.py --config=configs/scpn.py --config.data=RECORDS
"""

from ml_collections import ConfigDict

from sowreap_cli.configs import cpgn


def get_config() -> ConfigDict:
    config = cpgn.get_config()
    config.update(constraints="tree", constraint_dropout=0.0)
    return config
