"""Writes prepared records as a TFDS dataset."""

import contextlib
import io
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from input_pipeline.records import PER_TOKEN, RECORDS_VERSION, SCORES, SPLITS
from input_pipeline.tensorflow_setup import tfds


def _features() -> Any:
    def array(dtype: type, *inner: int) -> Any:
        return tfds.features.Tensor(shape=(None, *inner), dtype=dtype)

    side = {"text": np.str_, "tree": np.str_, **{name: array(np.int32) for name in PER_TOKEN}}
    return tfds.features.FeaturesDict(
        {
            "corpus": np.str_,
            "line": np.int64,
            "group": np.str_,
            "reversible": np.bool_,
            "source": side,
            "target": side,
            "phrases": array(np.int32, 4),
            "phrase_scores": array(np.float32),
            "rules": array(np.int32, 12),
            "rule_scores": array(np.float32),
            "scores": dict.fromkeys(SCORES, np.float32),
        }
    )


class Pairs(tfds.core.GeneratorBasedBuilder):
    """Parsed and aligned paraphrase pairs."""

    VERSION = tfds.core.Version(f"{RECORDS_VERSION}.0.0")

    def __init__(self, folder: os.PathLike[str], read_split: Callable[[str], Any]):
        self._read_split = read_split
        super().__init__(data_dir=os.fspath(folder))

    def _info(self) -> Any:
        return tfds.core.DatasetInfo(builder=self, features=_features())

    def _split_generators(self, dl_manager: Any) -> dict[str, Any]:
        return {split: self._generate_examples(split) for split in SPLITS}

    def _generate_examples(self, split: str) -> Any:
        return self._read_split(split)


def write_records(folder: os.PathLike[str], read_split: Callable[[str], Any], **beam: Any) -> None:
    """Writes the dataset. `read_split` returns `keyed` records, or a Beam transform of them."""
    config = tfds.download.DownloadConfig(try_download_gcs=False, **beam)
    with contextlib.redirect_stdout(io.StringIO()):  # TFDS wrongly announces a download.
        Pairs(folder, read_split).download_and_prepare(download_config=config)
