"""The networks that every paraphraser needs beside its own."""

import dataclasses
import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from paracore.judging.judge import WEIGHTS, Judge
from paracore.judging.similarity import WordEncoder
from paracore.nn import bert
from paracore.nn.precision import CHOICES, FASTEST, check_precision, resolved
from paracore.runtime import exports
from paracore.syntax.loading import load_parser
from paracore.syntax.parser import Parser

Folder = str | os.PathLike[str]

JOINT = "joint_t5"  # The kind of model that both families can load.


@dataclasses.dataclass
class Tools:
    """The parser, the word encoder and the judge. Each is loaded once, when it is first needed."""

    parser_name: Folder = "builtin"
    encoder_name: Folder = bert.MINILM
    judge_folder: Folder | None = None
    precision: str = FASTEST

    def __post_init__(self) -> None:
        check_precision(self.precision, CHOICES)

    @functools.cached_property
    def parser(self) -> Parser:
        return load_parser(str(self.parser_name))

    @functools.cached_property
    def encoder(self) -> WordEncoder:
        return WordEncoder(str(self.encoder_name))

    @functools.cached_property
    def judge(self) -> Judge:
        return Judge.load(Path(self.judge_folder or WEIGHTS), resolved(self.precision))

    @functools.cached_property
    def _joint_models(self) -> dict[str, Any]:
        return {}

    def model(self, folder: Path, kinds: Mapping[str, exports.Kind]) -> Any:
        """Loads a family's model. Both families share one copy of a joint model's weights."""
        precision = resolved(self.precision)
        if exports.read_spec(folder, kinds)["kind"] != JOINT:
            return exports.load_model(folder, kinds, precision)
        identity = exports.identity(folder, kinds)
        model = exports.load_model(folder, kinds, precision, self._joint_models.get(identity))
        self._joint_models.setdefault(identity, model)
        return model

    def load_all(self) -> None:
        """Loads every network now, so that a failure to load is not blamed on a request."""
        for name in ("parser", "encoder", "judge"):
            getattr(self, name)
