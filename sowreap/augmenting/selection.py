"""Asks for a data set's paraphrases, and decides which of them become new rows."""

import collections
import hashlib
import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from paracore.io.dialects import is_formula
from paracore.io.tally import Tally
from paracore.runtime.batching import chunks
from paracore.types import Paraphrase, Request, Result
from sowreap.augmenting import slots
from sowreap.augmenting.examples import Addition, Dataset, Example
from sowreap.augmenting.labels import Centroids, Embed

log = logging.getLogger("sowreap")

# The reasons for dropping a paraphrase, as the summary words them.
_LABEL = "for their label"
_SLOTS = "for their slots"
_REPEAT = "as repeats"
_UNFIT = "as unfit for the format"


def _fingerprint(text: str) -> bytes:
    """Returns a few bytes that texts share if they differ only in case, punctuation and spaces."""
    letters = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
    return hashlib.blake2b(letters.encode(), digest_size=12).digest()


def _becomes_formula(original: str, text: str) -> bool:
    return is_formula(text) and text.lstrip()[:1] != original.lstrip()[:1]


class Selection:
    """One run over a data set. Making it reads every row, so that faults show before any work."""

    def __init__(self, dataset: Dataset, embed: Embed, num: int):
        self._dataset, self._embed, self._num = dataset, embed, num
        self._seen: set[bytes] = set()
        self._dropped = collections.Counter({_LABEL: 0})
        self._originals = self._added = self._left_alone = 0
        self.request_count = 0
        labels = set()
        for example in dataset.examples():
            self._seen.add(_fingerprint(example.text))
            self.request_count += example.is_usable
            labels.add(example.label)
        self._has_rival_labels = len(labels - {None}) > 1

    def requests(self, controls: Mapping[str, Any]) -> Iterator[Request]:
        for example in self._dataset.examples():
            if example.is_usable:
                yield Request(example.text, protect=slots.values_of(example) or None, **controls)

    def additions(self, results: Iterator[Result]) -> Iterator[list[Addition]]:
        """Yields each example's new rows, given the results of `requests`.

        After the last, it raises an error if no original could be served.
        """
        labelled = self._dataset.examples() if self._has_rival_labels else ()
        centroids = Centroids(labelled, self._embed)
        for chunk in chunks(self._answered(results)):
            pairs = ((example, one.text) for example, offered in chunk for one in offered)
            strays = centroids.strays(pairs)
            for example, offered in chunk:
                kept = self._kept(example, offered, strays)
                self._added += len(kept)
                self._originals += example.is_original
                self._left_alone += example.is_original and not kept
                yield kept

    def _answered(self, results: Iterator[Result]) -> Iterator[tuple[Example, list[Paraphrase]]]:
        tally = Tally()
        for example in self._dataset.examples():
            error, offered = example.error, []
            if example.is_usable:
                result = next(results)
                error, offered = result.error, result.paraphrases
            if example.is_original:
                tally.add(f"{example.place}: {error}" if error else None)
            yield example, offered
        tally.finish()

    def _kept(
        self, example: Example, offered: Sequence[Paraphrase], strays: set[tuple[Example, str]]
    ) -> list[Addition]:
        kept: list[Addition] = []
        for paraphrase in offered:
            if len(kept) == self._num:
                break
            text = paraphrase.text
            found = slots.find_again(example, text)
            addition = Addition(text, found or (), round(paraphrase.quality, 3))
            if found is None:
                self._dropped[_SLOTS] += 1
            elif _fingerprint(text) in self._seen:
                self._dropped[_REPEAT] += 1
            elif (example, text) in strays:
                self._dropped[_LABEL] += 1
            elif _becomes_formula(example.text, text) or not self._dataset.can_hold(
                example, addition
            ):
                self._dropped[_UNFIT] += 1
            else:
                self._seen.add(_fingerprint(text))
                kept.append(addition)
        return kept

    def report(self) -> None:
        log.info(
            "rows added: %d; originals that got none: %d of %d; paraphrases dropped: %s",
            self._added,
            self._left_alone,
            self._originals,
            ", ".join(f"{count} {reason}" for reason, count in self._dropped.items()),
        )
