"""CPGN on T5, which reads the source and then the constraints as subwords with added features."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from cpgn_jax.constraints import (
    ConstraintType,
    Exclude,
    Group,
    Include,
    Length,
    Top2,
    Tree,
    Values,
    types_named,
)
from cpgn_jax.job import CpgnJob, CpgnModel
from cpgn_jax.t5_network import (
    COUNTS,
    FEATURES,
    INPUT_GAIN,
    Role,
    SteeredT5,
    SubwordFacts,
    count_rows,
)
from paracore.nn import t5
from paracore.search.beam import Search
from paracore.search.decoder import Decoder
from paracore.search.guidance import PLAIN, Guided
from paracore.search.logit_bias import LogitBias
from paracore.search.pre_encoded import PreEncodedModel
from paracore.text.codecs import T5Codec
from paracore.text.patterns import words_in
from paracore.text.style import capitalised
from paracore.text.tokens import plain_form

_Place = tuple[int, list[int]]  # A subword, and the rows of its features.

_OPENING_TAG, _SYMBOL_TAG = 1, 4  # Two tag subwords. REAP reads the first one most often.
_VARIANTS = 4  # A symbol's rows, which tell its count in a group or that it follows the word.
_COARSE = 4  # The number of neighbouring values of a scalar that share a second row.
_MAX_CHANGE = 20


class _Rows:
    """The layout of the feature table. Both kinds of tree and the source share the label rows."""

    def __init__(self, kinds: list[ConstraintType[Any]], has_manners: bool):
        sizes = {"nothing": 1, "left": 2 * COUNTS, "change": 4 * _MAX_CHANGE}
        sizes["labels"] = Tree.symbols * _VARIANTS
        for kind in kinds:
            sizes |= {f"is {kind.name}": 1, f"in {kind.name}": 1}
            sizes[self._alphabet(kind)] = kind.symbols * (2 if kind.is_scalar else _VARIANTS)
        sizes |= {"has manner": 1} if has_manners else {}
        *starts, self.size = itertools.accumulate(sizes.values(), initial=0)
        self.start = dict(zip(sizes, starts, strict=True))

    @staticmethod
    def _alphabet(kind: ConstraintType[Any]) -> str:
        return "labels" if isinstance(kind, Tree) else kind.name

    def label(self, label: str) -> int:
        return self.start["labels"] + Tree.number(label) * _VARIANTS

    def of_group(self, kind: ConstraintType[Any], group: Group) -> list[int]:
        rows, start = [self.start[f"is {kind.name}"]], self.start[self._alphabet(kind)]
        if kind.is_scalar:
            value = int(group[0])
            return [*rows, start + value, start + kind.symbols + value // _COARSE]
        past_word = itertools.accumulate((isinstance(member, str) for member in group), max)
        counts = collections.Counter(zip(group, past_word, strict=True))
        for (symbol, past), count in reversed(counts.items()):  # A leaf's own label comes first.
            if isinstance(symbol, int):
                variant = min(count + 1 if past else count, _VARIANTS)
                rows.append(start + symbol * _VARIANTS + variant - 1)
        return rows[: len(FEATURES)]

    def change(self, words: int) -> list[int]:
        shifted = min(max(words, -_MAX_CHANGE), _MAX_CHANGE) + _MAX_CHANGE
        return [self.start["change"] + row for row in (shifted, 3 * _MAX_CHANGE + shifted // 3)]


def _in_words(change: int) -> Group:
    """Spells a change of length, since T5 heeds words that it knows sooner than new features."""
    return ("shorter" if change < 0 else "longer", str(abs(change))) if change else ("same",)


class T5Cpgn(CpgnModel, PreEncodedModel[CpgnJob]):
    codec: T5Codec
    network: SteeredT5
    encoder_fields = ("ids", *FEATURES)

    def __init__(self, spec: dict[str, Any], vocabulary_model: bytes | None = None):
        self.spec, self.kinds = spec, types_named(spec["constraints"])
        self._rows, codec = _Rows(self.kinds, self.has_manners), T5Codec(spec["base"])
        plain, self.base = t5.load_t5(spec["base"])
        scale = float(self.base["words"]["embedding"].std())
        facts, gain = SubwordFacts.of(codec), spec.get("input_gain", INPUT_GAIN)
        network = SteeredT5(plain.config, self._rows.size, scale, facts, gain)
        super().__init__(codec, network)

    def _opening(self, job: CpgnJob) -> _Place:
        if self.has_manners and job.manner:
            return self.codec.vocabulary.tag(job.manner.tag), [self._rows.start["has manner"]]
        return self.codec.vocabulary.tag(_OPENING_TAG), []

    def _source(self, job: CpgnJob, groups: dict[str, list[Group]]) -> Iterator[_Place]:
        """Yields each subword with rows for its labels, the words left and the kinds naming it."""
        *subwords, _ = self.codec.encode(job.sentence)
        texts = [self.codec.spellings[subword].decode() for subword in subwords]
        token_ends = np.cumsum([len(plain_form(word)) for word in job.sentence.words])
        offsets = np.cumsum([0, *(len(text.strip()) for text in texts)])
        tokens = np.searchsorted(token_ends[:-1], offsets, side="right")

        chunk_of = np.cumsum([text.startswith(" ") for text in texts])
        chunks = [{w.lower() for w in words_in(chunk)} for chunk in "".join(texts).split(" ")]
        left = np.stack(count_rows(len(chunks) - 1 - chunk_of), -1) + self._rows.start["left"]
        named = {
            name: {w for g in own for m in g if isinstance(m, str) for w in words_in(m.lower())}
            for name, own in groups.items()
        }
        for index, subword in enumerate(subwords):
            rows = [self._rows.label(label) for label in job.labels[tokens[index]]]
            if Length.name in groups:
                rows += left[index].tolist()
            if any(map(str.isalnum, texts[index])):
                own = chunks[chunk_of[index]]
                rows += [self._rows.start[f"in {n}"] for n, words in named.items() if own & words]
            yield subword, rows

    def _constraint(
        self, job: CpgnJob, kind: ConstraintType[Any], groups: list[Group]
    ) -> Iterator[_Place]:
        for group in groups:
            rows = self._rows.of_group(kind, group)
            if kind.name == Length.name:
                change = job.values[kind.name] - len(job.sentence.text.split())
                rows += self._rows.change(change)
                group = _in_words(change) if self.spec.get("spelt_length") else group
            subwords = [
                p for word in group if isinstance(word, str) for p in self.codec.subwords_of(word)
            ]
            yield from (
                (subword, rows) for subword in subwords or [self.codec.vocabulary.tag(_SYMBOL_TAG)]
            )

    def _required(self, job: CpgnJob, values: Values) -> Iterator[list[tuple[int, Role]]]:
        for pattern in values.get(Include.name, ()):
            roles = [
                Role.NEXT if place else Role.LATER
                for run in pattern.runs
                for place in range(len(run))
            ]
            roles[0] = Role.OPENS if pattern.opens else Role.FIRST
            for word, role in zip(pattern.words, roles, strict=True):
                is_capital = role == Role.OPENS and job.sentence.text[0].isupper()
                first, *rest = self.codec.subwords_of(capitalised(word) if is_capital else word)
                yield [(first, role), *((subword, Role.INNER) for subword in rest)]

    def _banned(self, job: CpgnJob, values: Values) -> Iterator[list[tuple[int, Role]]]:
        """Yields each banned word's first non-blank subword, also as the source spells the word."""
        words = [word for pattern in values.get(Exclude.name, ()) for word in pattern.words]
        lowered = {word.lower() for word in words}
        spelt = (word for word in words_in(job.sentence.text) if word.lower() in lowered)
        for word in dict.fromkeys([*spelt, *words]):
            subwords = [p for p in self.codec.subwords_of(word) if self.codec.spellings[p].strip()]
            yield [(p, Role.BANNED_START if subwords[1:] else Role.BANNED) for p in subwords[:1]]

    def _request(self, job: CpgnJob, values: Values) -> dict[str, list[int]]:
        words = [*self._required(job, values), *self._banned(job, values)]
        template = values.get(Tree.name) or values.get(Top2.name)
        leaves = template.leaves()[: None if template.is_full else 1] if template else []
        request = {
            "length": [values.get(Length.name, 0)],
            "leaves": [Tree.number(label) + 1 for label in leaves],
            "named": [subword for word in words for subword, _ in word],
            "roles": [int(role) for word in words for _, role in word],
            "to_word_end": [left for word in words for left in reversed(range(len(word)))],
        }
        return {name: column or [0] for name, column in request.items()}

    def inputs(self, job: CpgnJob) -> dict[str, list[int]]:
        kinds = [kind for kind in self.kinds if kind.name in job.values]
        groups = {kind.name: kind.encode(job.values[kind.name]) for kind in kinds}
        places = [self._opening(job), *self._source(job, groups), (t5.EOS, [])]
        # Excluded words are only marked in the source: to list them would invite copying.
        for kind in kinds:
            if kind.name != Exclude.name:
                places += self._constraint(job, kind, groups[kind.name])
        return {
            "ids": [subword for subword, _ in places],
            **{
                name: [rows[slot] if slot < len(rows) else 0 for _, rows in places]
                for slot, name in enumerate(FEATURES)
            },
            **self._request(job, {name: job.values[name] for name in groups}),
        }

    def example(self, job: CpgnJob) -> dict[str, Any]:
        if not job.guidance:
            return super().example(job)
        plain = self.inputs(dataclasses.replace(job, values={}))
        twin = {PLAIN + name: values for name, values in plain.items()}
        return super().example(job) | twin | {"guidance": job.guidance}

    def completed(self, examples: list[dict[str, Any]]) -> list[dict[str, Any]]:
        examples = super().completed(examples)
        guided = [example for example in examples if "guidance" in example]
        twins = [{name: e[PLAIN + name] for name in self.encoder_fields} for e in guided]
        for example, twin in zip(guided, super().completed(twins), strict=True):
            example[PLAIN + "encoded"] = twin["encoded"]
        return examples

    @functools.cached_property
    def _guided_decoder(self) -> Decoder:
        model, soft = Guided(self.step_model()), LogitBias[Any](self.codec.never_written)
        size, identity = self.subwords_per_batch // 2, f"guided {self.identity}"
        rows = self.most_hypotheses and self.most_hypotheses // 2  # Each row has a twin.
        return Decoder(model, soft, size, self.buckets, identity, rows)

    def _decoder_for(self, job: CpgnJob, search: Search) -> Decoder:
        is_guided = job.guidance and not search.diverse
        return self._guided_decoder if is_guided else super()._decoder_for(job, search)
