"""The plain transformer of SOW-REAP's paper: REAP and its recipe, without orders.

python launch/train.py --config=configs/transformer.py --config.data=RECORDS
"""

from ml_collections import ConfigDict

from sowreap_cli.configs import reap


def get_config() -> ConfigDict:
    config = reap.get_config()
    config.model.use_order = False
    return config
