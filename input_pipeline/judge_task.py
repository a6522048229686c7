"""Training and calibration of the judge."""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
import scipy.optimize
import scipy.stats
from ml_collections import ConfigDict

from input_pipeline import corruptions, curation, labels, pairs
from input_pipeline.labels import Labelled
from paracore.errors import InputError
from paracore.judging import judge
from paracore.nn import lora
from paracore.runtime import files
from paracore.training.task import Data, Example, Inspection, Loss, Params, StepContext, Task

_SHOWN = 4


def area_under_roc(scores: np.ndarray, is_good: np.ndarray) -> float:
    """Returns the chance that a good pair outscores a flawed one."""
    wins = scipy.stats.mannwhitneyu(scores[is_good], scores[~is_good]).statistic
    return float(wins / (is_good.sum() * (~is_good).sum()))


def fit_calibration(logits: np.ndarray, is_good: np.ndarray) -> list[float]:
    """Returns the slope and offset of Platt scaling. Smoothed targets keep them finite."""
    good, flawed = is_good.sum(), (~is_good).sum()
    targets = np.where(is_good, (good + 1) / (good + 2), 1 / (flawed + 2))

    def loss(line: np.ndarray) -> float:
        scaled = line[0] * logits + line[1]
        return np.mean(np.logaddexp(0, scaled) - targets * scaled)

    return scipy.optimize.minimize(loss, np.array([1.0, 0.0])).x.tolist()


def _paths(names: str) -> list[Path]:
    return [Path(name) for name in names.split(",") if name]


class JudgeTask(Task):
    """Trains the judge, mainly on `config.data`, whose dev part picks and calibrates weights."""

    def __init__(self, config: ConfigDict):
        self.config = config
        if not config.data:
            raise InputError(
                "the judge needs --config.data=FILE[,FILE...], tables of labelled pairs"
            )
        own, extra, corpus = map(_paths, (config.data, config.extra_labels, config.paraphrases))
        self._train, self._dev = self._split(own)
        self._extra_train, self._extra_dev = self._split(extra)
        if not self._train or len({pair.is_good for pair in self._dev}) < 2:
            raise InputError(
                "config.data has too few pairs: some must be left to train on, and "
                "config.dev_share must hold out both a good and a flawed one"
            )
        self._paraphrases = [pair for path in corpus for pair in pairs.read_test_set(path)]
        digests = "".join(map(files.digest, [*own, *extra, *corpus]))
        fingerprint = hashlib.sha256(digests.encode()).hexdigest()
        self.data = Data(fingerprint, self._train_examples, self._dev_examples)
        self.spec = {"kind": judge.KIND, "calibration": [1.0, 0.0], **config.model.to_dict()}
        self._judge = judge.Judge(self.spec)
        self.frozen = self._judge.base

    def _split(self, paths: Sequence[Path]) -> tuple[list[Labelled], list[Labelled]]:
        found = [pair for path in paths for pair in labels.read_labels(path)]
        places = map(curation.stable_fraction, labels.connected_groups(found))
        is_dev = [place < self.config.dev_share for place in places]
        train = [pair for pair, held_out in zip(found, is_dev, strict=True) if not held_out]
        return train, list(itertools.compress(found, is_dev))[: self.config.dev_examples]

    def _example(self, pair: Labelled) -> Example:
        """Returns the inputs and the label: the goodness in percent, plus 1, as 0 is padding."""
        label = 1 + round(100 * pair.goodness)
        return {**self._judge.inputs(pair.source, pair.output), "label": [label]}

    def _from_paraphrases(self, rng: np.random.Generator) -> Iterator[Labelled]:
        """Yields good pairs and corrupted ones, about as many of each."""
        for index in rng.permutation(len(self._paraphrases)):
            pair = self._paraphrases[index]
            if flawed := corruptions.corrupted(pair.target, rng):
                options = (pair.target, "good"), (flawed, "meaning")
                yield Labelled(pair.source, *options[int(rng.integers(2))])

    def _train_examples(self, block: int, rng: np.random.Generator) -> list[Example]:
        config, count = self.config, len(self._train)
        corrected = [
            Labelled(pair.source, pair.correction, "good")
            for pair in self._train
            if pair.correction and rng.random() < config.corrections
        ]
        picks = rng.permutation(len(self._extra_train))[: int(config.extra_share * count)]
        made = itertools.islice(self._from_paraphrases(rng), int(config.paraphrase_share * count))
        chosen = [*self._train, *corrected, *(self._extra_train[i] for i in picks), *made]
        return list(map(self._example, chosen))

    def _dev_examples(self) -> list[Example]:
        return list(map(self._example, self._dev))

    def initial_params(self, seed: int) -> Params:
        adapter = lora.create(self.frozen, self.spec["rank"], seed)
        width = self.frozen["words"]["embedding"].shape[1]
        return {**adapter, "matches": np.zeros((judge.MATCH_LEVELS, width), np.float32)}

    def loss(self, params: Params, frozen: Any, batch: Any, context: StepContext | None) -> Loss:
        logit, label = self._judge.logit(lora.attach(frozen, params), batch), batch["label"][:, :1]
        errors = jax.nn.softplus(logit) - (label - 1) / 100 * logit
        return Loss((errors * (label > 0)).sum(), (label > 0).sum(), {})

    def _scored(self, found: Sequence[Labelled]) -> tuple[np.ndarray, np.ndarray]:
        logits = self._judge.logits([(pair.source, pair.output) for pair in found])
        return logits, np.array([pair.is_good for pair in found])

    def inspect(self, params: Params) -> Inspection:
        """Scores the dev set, and puts the calibration in `spec`, to be saved with the weights."""
        self._judge.set_weights(params, self.config.precision)
        logits, is_good = self._scored(self._dev)
        self.spec["calibration"] = fit_calibration(logits, is_good)
        measures = {"auc": area_under_roc(logits, is_good)}
        if len({pair.is_good for pair in self._extra_dev}) == 2:
            measures["extra_auc"] = area_under_roc(*self._scored(self._extra_dev))
        flawed = [self._dev[index] for index in np.argsort(-logits) if not is_good[index]]
        return measures, [f"overrated: {p.source} -> {p.output}" for p in flawed[:_SHOWN]]
