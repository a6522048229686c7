"""LenEmb: CPGN's network, told at each step the length that is left.

python launch/train.py --config=configs/lenemb.py --config.data=RECORDS
"""

from ml_collections import ConfigDict

from sowreap_cli.configs import cpgn


def get_config() -> ConfigDict:
    config = cpgn.get_config()
    config.update(task="lenemb", constraints="length", constraint_dropout=0.0)
    config.model.unit = "characters"  # The paper counts characters; "words" is the other choice.
    return config
