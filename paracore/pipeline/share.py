"""Shares a paragraph's controls among its sentences, so that each gets those that concern it."""

import collections
import dataclasses
import heapq
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from paracore.judging.similarity import WordEncoder
from paracore.pipeline.controls import Controls, enforced
from paracore.pipeline.pool import Pool
from paracore.pipeline.requests import fewest_words
from paracore.syntax.templates import MARKS, Template
from paracore.text.lexical import is_content_word
from paracore.text.patterns import Pattern, Run, find_whole, words_in
from paracore.text.sentences import split_sentences
from paracore.text.style import Style
from paracore.text.tokens import MAX_TOKENS

# These controls go only to the sentences that they concern. Every sentence gets the others.
_PLACED = ("include", "length", "order", "follow", "template", "exemplar")
_HAS_IT, _CANNOT_TAKE_IT = 2.0, -2.0  # These lie beyond every cosine.


def _content(words: Sequence[str]) -> Sequence[str]:
    return list(filter(is_content_word, words)) or words


def _nearness(words: Sequence[str], pool: Pool, encoder: WordEncoder) -> float:
    """Returns the mean cosine of each content word with the sentence's nearest word."""
    own = words_in(pool.segment.written)
    if not (own and pool.is_rewordable):
        return _CANNOT_TAKE_IT
    cosines = encoder.static_vectors(_content(words)) @ encoder.static_vectors(own).T
    return float(cosines.max(1).mean())


def _places(pattern: Pattern, pools: Sequence[Pool], encoder: WordEncoder) -> list[int]:
    """Returns the best sentence for each run of the pattern, such that the runs stay in order."""
    words = [words_in(pool.segment.written) for pool in pools]
    scores = np.array(
        [
            [
                _HAS_IT if phrase.matches(own) else _nearness(phrase.words, pool, encoder)
                for pool, own in zip(pools, words, strict=True)
            ]
            for phrase in pattern.phrases()
        ]
    )
    worded, every = [place for place, own in enumerate(words) if own], np.arange(len(pools))
    if pattern.opens and worded:
        scores[0, every != worded[0]] = -np.inf
    if pattern.closes and worded:
        scores[-1, every != worded[-1]] = -np.inf
    for earlier, later in itertools.pairwise(scores):
        later += np.maximum.accumulate(earlier)
    places = [len(pools) - 1]
    for totals in scores[::-1]:
        places.insert(0, int(totals[: places[0] + 1].argmax()))
    return places[:-1]


def _parts(pattern: Pattern, places: Sequence[int]) -> Iterator[tuple[int, Pattern]]:
    """Cuts the pattern into one for each sentence. The first and the last keep its anchors."""
    for place in dict.fromkeys(places):
        own = slice(places.index(place), places.index(place) + places.count(place))
        opens, closes = pattern.opens and place == places[0], pattern.closes and place == places[-1]
        yield place, Pattern(pattern.runs[own], opens, closes, pattern.typed[own])


def _parts_as_found(
    pattern: Pattern, starts: Sequence[int], owners: Sequence[int]
) -> Iterator[tuple[int, Pattern]]:
    """Cuts a pattern that the text matches already. `owners` has the sentence of each word.

    A run that crosses into the next sentence must end the one and open the other.
    """
    pieces, opened, closed = list[tuple[int, Run, Run]](), set[int](), set[int]()
    for run, typed, start in zip(pattern.runs, pattern.as_typed().runs, starts, strict=True):
        own = owners[start : start + len(run)]
        crossed = list(dict.fromkeys(own))
        for place in crossed:
            words = tuple(word for word, owner in zip(run, own, strict=True) if owner == place)
            pieces.append((place, words, typed if words == run else words))
        opened.update(crossed[1:])
        closed.update(crossed[:-1])
    places, runs, spelt = zip(*pieces, strict=True)
    for place, part in _parts(dataclasses.replace(pattern, runs=runs, typed=spelt), places):
        opens, closes = part.opens or place in opened, part.closes or place in closed
        yield place, dataclasses.replace(part, opens=opens, closes=closes)


def _included(
    pattern: Pattern, pools: Sequence[Pool], encoder: WordEncoder
) -> list[tuple[int, Pattern]]:
    """Places the pattern's parts, so that none asks for a change if the text matches already."""
    words = [words_in(pool.segment.written) for pool in pools]
    parts = list(_parts(pattern, _places(pattern, pools, encoder)))
    starts = pattern.starts(list(itertools.chain(*words)))
    if not starts or all(part.matches(words[place]) for place, part in parts):
        return parts
    return list(_parts_as_found(pattern, starts, [i for i, own in enumerate(words) for _ in own]))


def _guides(follow: str, pools: Sequence[Pool], encoder: WordEncoder) -> dict[int, str]:
    """Gives each sentence of `follow` to the sentence that is nearest to it in meaning."""
    guides = collections.defaultdict(list)
    for tokens in split_sentences(Style.of(follow).tokenize(follow)):
        guide = follow[tokens[0].start : tokens[-1].end]
        if words := words_in(guide):
            nearness = [_nearness(words, pool, encoder) for pool in pools]
            guides[int(np.argmax(nearness))].append(guide)
    return {place: " ".join(own) for place, own in guides.items()}


def _labels(tree: Template) -> collections.Counter[str]:
    return collections.Counter(node.label for node in tree.nodes() if node.label not in MARKS)


def _unsuitability(pool: Pool, name: str) -> tuple[bool, bool, int, int]:
    """A sentence suits a shape if it has the phrases to fill it, and then if it is near to it."""
    wanted, own = pool.controls[name], Template.of(pool.parse.tree)
    lacking = 0 if wanted.is_full else (_labels(wanted) - _labels(own)).total()
    return not pool.segment.is_prose, not pool.is_rewordable, lacking, wanted.misfit(own)


def _protected(spans: Sequence[str], text: str, pools: Sequence[Pool]) -> Iterator[list[str]]:
    """Yields what each sentence holds of the spans, which may run from one into the next."""
    found = [offsets for span in spans for offsets in find_whole(span, text)]
    for pool in pools:
        first, last = pool.segment.tokens[0].start, pool.segment.tokens[-1].end
        pieces = (text[max(start, first) : min(end, last)] for start, end in found)
        yield list(dict.fromkeys(filter(None, pieces)))


def _apportioned(total: int, sizes: dict[int, int], floors: dict[int, int]) -> dict[int, int]:
    """Divides words in proportion to `sizes`. No share shrinks when the total grows."""
    claims = (
        ((held + 0.5) / size, place)
        for place, size in sizes.items()
        for held in range(floors[place], MAX_TOKENS)
    )
    won = heapq.nsmallest(total - sum(floors.values()), claims)
    extra = collections.Counter(place for _, place in won)
    return {place: floor + extra[place] for place, floor in floors.items()}


def _share_length(
    length: tuple[int, int], text: str, pools: Sequence[Pool], shares: Sequence[Controls]
) -> None:
    """Gives each sentence a range, so that any choice within the ranges adds up to `length`.

    A sentence that is unlikely to be reworded keeps its own length, unless all are like that.
    """
    counts = {i: len(p.segment.written.split()) for i, p in enumerate(pools) if p.segment.is_prose}
    sizes = {
        i: count
        for i, count in counts.items()
        if pools[i].has_room or enforced(shares[i]).forces_change(pools[i].segment.written)
    } or counts
    fixed = len(text.split()) - sum(sizes.values())
    floors = {i: fewest_words(shares[i], pools[i].segment.written) for i in sizes}
    fewest, most = (_apportioned(total - fixed, sizes, floors) for total in length)
    for i, count in counts.items():
        shares[i]["length"] = (fewest.get(i, count), most.get(i, count))


def _placed(text: str, pools: Sequence[Pool], encoder: WordEncoder) -> list[Controls]:
    whole = pools[0].text_controls
    shares = [{name: x for name, x in whole.items() if name not in _PLACED} for _ in pools]
    for pattern in whole.get("include", ()):
        for place, part in _included(pattern, pools, encoder):
            shares[place]["include"] = (*shares[place].get("include", ()), part)
    if "follow" in whole:
        for place, guide in _guides(whole["follow"], pools, encoder).items():
            shares[place]["follow"] = guide
    for name in whole.keys() & {"template", "exemplar"}:
        costs = [_unsuitability(pool, name) for pool in pools]
        place = costs.index(min(costs))
        shares[place][name] = pools[place].controls[name]
    if "order" in whole:
        ranks = iter(whole["order"])
        for pool, share in zip(pools, shares, strict=True):
            own = list(itertools.islice(ranks, len(pool.segment.tokens)))
            share["order"] = tuple(rank - min(own) + 1 for rank in own)
    return shares


def shared(text: str, pools: Sequence[Pool], encoder: WordEncoder) -> list[Pool]:
    """Takes pools that each have all of the text's controls, and returns them with their shares."""
    if len(pools) == 1:
        return list(pools)
    whole, shares = pools[0].text_controls, _placed(text, pools, encoder)
    protected = list(_protected(whole.get("protect", ()), text, pools))
    for share, pieces in zip(shares, protected, strict=True):
        if pieces:
            share["protect"] = tuple(dict.fromkeys([*whole["protect"], *pieces]))
    if "length" in whole:
        _share_length(whole["length"], text, pools, shares)
    narrowed = []
    for pool, share, pieces in zip(pools, shares, protected, strict=True):
        hard = enforced(share)
        is_concerned = hard.length or hard.include or hard.forces_change(pool.segment.written)
        only_checked = () if is_concerned or pieces else ("exclude", "protect")
        narrowed.append(dataclasses.replace(pool, controls=share, only_checked=only_checked))
    return narrowed
