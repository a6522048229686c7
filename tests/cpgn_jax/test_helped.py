"""The helped LSTM: what it tracks, what it marks and what it learns."""

import dataclasses

import jax
import numpy as np
import pytest

from configs import cpgn_helped
from cpgn_jax import progress
from cpgn_jax.helped_model import banned_tokens
from cpgn_jax.job import CpgnJob
from cpgn_jax.kinds import CPGN_KINDS
from cpgn_jax.tasks import CpgnTask
from paracore.nn.layers import cross_entropy
from paracore.runtime import batching, exports
from paracore.search.beam import Search
from paracore.search.hard_controls import HardControls
from paracore.text.patterns import Pattern, words_in
from paracore.text.style import Sentence

SMALL = {"word_width": 16, "width": 24, "symbol_width": 8, "constraint_width": 8, "dropout": 0.0}


def make_task(prepared, **settings):
    config = cpgn_helped.get_config()
    config.update(data=str(prepared), **settings)
    config.model.update(SMALL)
    return CpgnTask(config)


@pytest.fixture(scope="module")
def task(prepared):
    return make_task(prepared)


def job(text, **values):
    for name in values.keys() - {"length"}:
        values[name] = tuple(map(Pattern.read, values[name].split("|")))
    return CpgnJob(Sentence.of(text), (), values)


@pytest.mark.parametrize(
    ("patterns", "text", "is_met"),
    [
        ("zebra", "A zebra ran.", True),
        ("the", "Thezq ran.", False),
        ("the", "Thezq ran to the shop.", True),
        ("red car", "A red hat and a car.", False),
        ("red car", "A red, red car.", True),
        ("red car", "It is red, car or not.", True),
        ("* red * car *", "The car is red.", False),
        ("* home $", "We went home today.", False),
        ("* home $|we *", "We left home for home.", True),
        ("didn't", "She didn't pay $5 (or 10%).", True),
    ],
)
def test_progress_agrees_with_the_finished_text(task, patterns, text, is_met):
    model, asked = task.model, job("a", include=patterns)
    batch = batching.stack([model.inputs(asked)], 1, 32)
    state = progress.Progress.first(batch)
    for subword in [*model.codec.encode_text(text), 0, 0]:
        state = progress.progressed(model.network.spelling, batch, state, np.array([[subword]]))
    assert all(p.matches(words_in(text)) for p in asked.values["include"]) == is_met
    assert (progress.at(batch["owed"], state.paid).item() == 0) == is_met
    assert state.words.item() == len(text.split())


def test_only_whole_banned_words_and_phrases_are_marked():
    asked = job("The cat didn't see the red cats, or the Cat.", exclude="cat|didn't|the red")
    marks = banned_tokens(asked.sentence, asked.values["exclude"])
    marked = [word for word, mark in zip(asked.sentence.words, marks, strict=True) if mark]
    assert marked == ["cat", "did", "n't", "the", "red", "Cat"]


def test_the_word_in_hand_is_known_to_be_banned_only_while_it_is_whole(task):
    inputs = task.model.inputs(job("The zebra ran.", exclude="zebra"))
    batch, codec = batching.stack([inputs], 1, 16), task.model.codec
    state, on_ban = progress.Progress.first(batch), []
    subwords = codec.encode_text("a zebra, not zebrafish")
    for subword in subwords:
        state = progress.progressed(
            task.model.network.spelling, batch, state, np.array([[subword]])
        )
        on_ban.append(state.word.item() in inputs["banned"])
    end = len(codec.encode_text("a zebra")) - 2
    assert on_ban.index(True) == end and not on_ban[end + 1] and not on_ban[-2]


def test_the_hard_search_leaves_the_inputs_alone(task):
    asked = job("The dog ran home.", include="zebra", exclude="dog", length=4)
    enforced = HardControls((4, 4), asked.values["include"])
    example = task.model.example(dataclasses.replace(asked, hard_controls=enforced))
    assert all(list(example[name]) == own for name, own in task.model.inputs(asked).items())


def test_it_steps_as_it_trains_and_reads_each_help(task):
    asked = job("The dog ran home.", include="* zebra * left $", exclude="dog", length=4)
    example = task.model.training_example(asked, Sentence.of("A zebra has left."))
    helps = ("owed", "owed_roles", "marks", "banned_starts", "wanted")
    without = [example | {name: [0]} for name in helps]
    batch, network = batching.stack([example, *without], 6, 16), task.model.network
    shapes, rng = jax.eval_shape(lambda: task.initial_params(0)), np.random.default_rng(0)
    params = {"params": jax.tree.map(lambda x: rng.normal(0, 0.3, x.shape).astype("f"), shapes)}

    @jax.jit
    def both(params):
        def step(carry, given):
            logits, *carry = network.apply(params, *carry, *given, method="step")
            return tuple(carry), logits[:, 0]

        read = np.pad(batch["targets"], ((0, 0), (1, 0)), constant_values=task.model.start_id)
        start = network.apply(params, batch, 1, 16, method="start")
        logits = jax.lax.scan(step, start, (read.T[:-1, :, None], np.arange(16)))[1]
        return network.apply(params, batch), logits.swapaxes(0, 1)

    forced, logits = both(params)
    np.testing.assert_allclose(-cross_entropy(logits, batch["targets"]), forced, atol=1e-3)
    np.testing.assert_allclose(np.exp(logits).sum(-1), 1, atol=1e-4)
    effects = dict(zip(helps, np.abs(forced[1:] - forced[0]).max(1), strict=True))
    assert effects.pop("banned_starts") > 1e-3  # It moves only the share of one unwritten subword.
    assert all(effect > 1e-2 for effect in effects.values())


def test_a_required_word_that_training_never_saw_is_written(train, prepared, tmp_path):
    """The required word takes the banned one's place. Some new words have several subwords."""
    settings = {"steps": 250, "learning_rate": 1e-2, "warmup_steps": 10, "eval_every": 1000}
    task = make_task(
        prepared, constraints="include,exclude", buckets=(8,), batch_pieces=128, **settings
    )
    codec, rng = task.model.codec, np.random.default_rng(0)
    spelt = (text.decode(errors="replace") for text in codec.spellings)
    words = [text[1:] for text in spelt if text[:1] == " " and text[1:].isalpha()]
    words = [word for word in words if len(word) > 2 and len(codec.subwords_of(word)) == 1]
    longer = [word + "q" for word in words if len(codec.subwords_of(word + "q")) == 2]
    common, unseen = words[:20], words[20:40] + longer[-10:]
    seen = words[40:200] + [word for word in longer[:-10] if word[:-1] in words[40:200]][:60]
    assert not {codec.first_subword(w) for w in unseen} & set(map(codec.first_subword, seen))

    def case(required):
        source, place = rng.choice(common, 3, replace=False).tolist(), rng.integers(3)
        asked = job(" ".join(source), include=required, exclude=source[place])
        source[place] = required
        return asked, " ".join(source)

    cases = map(case, rng.choice(seen, 1600).tolist())
    examples = [task.model.training_example(asked, Sentence.of(text)) for asked, text in cases]
    task.data.train, task.data.dev = lambda block, rng: examples, lambda: examples[:8]
    task.inspect = lambda params: ({}, [])
    jobs, wanted = zip(*map(case, unseen), strict=True)
    written = exports.load_model(train(task, tmp_path), CPGN_KINDS).generate(jobs, Search(beams=1))
    assert sum(a[0].text == b for a, b in zip(written, wanted, strict=True) if a) >= 27
