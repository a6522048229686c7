"""The Python API, with the shipped weights."""

import pytest

from paracore.pipeline.controls import MIN_QUALITY
from paracore.runtime import exports
from paracore.text.lexical import bare_words, shared_word_tau
from paracore.text.style import is_pretokenized
from sowreap_jax import InputError, Request, SowReap
from sowreap_jax.reap_task import ReapTask

CLAUSES = "She missed the train because her alarm was broken."


@pytest.fixture(scope="module")
def model(sow_reap):
    return sow_reap


def texts(result):
    return [paraphrase.text for paraphrase in result.paraphrases]


def test_paraphrases_are_distinct_and_one_is_reordered_by_a_rule(model):
    [result] = model.paraphrase(CLAUSES)
    words = [tuple(bare_words(text)) for text in [CLAUSES, *texts(result)]]
    assert len(set(words)) == len(words) >= 4
    assert all(sorted(p.order) == list(range(1, 11)) for p in result.paraphrases)
    assert any(
        p.rules and shared_word_tau(words[0], bare_words(p.text)) < 0.7 for p in result.paraphrases
    )


def test_min_quality_sets_the_bar(model):
    def qualities(**bar):
        return [p.quality for p in model.paraphrase(CLAUSES, num=12, **bar)[0].paraphrases]

    usual = qualities()
    assert min(qualities(min_quality=0)) < MIN_QUALITY <= min(usual)
    [result] = model.paraphrase(CLAUSES, min_quality=1)
    assert not result.paraphrases and "had a quality under 1" in result.notes[1]
    assert result.notes[0].endswith("try a lower min_quality")


def test_lighter_wordings_are_tried_only_if_nothing_has_passed(model, monkeypatch):
    def wordings(**bar):
        jobs, generate = [], model.model.generate
        with monkeypatch.context() as patch:
            patch.setattr(
                model.model, "generate", lambda own, s: jobs.extend(own) or generate(own, s)
            )
            model.paraphrase(CLAUSES, num=1, **bar)
        return {job.wording for job in jobs if job.order and not job.rules and not job.bannable}

    assert wordings() == {2, 3} and wordings(min_quality=1) == {0, 1, 2, 3}


def test_a_result_does_not_depend_on_its_neighbours(model):
    [alone] = model.paraphrase(CLAUSES)
    assert texts(model.paraphrase(["The cat sat down on the mat.", CLAUSES])[1]) == texts(alone)


def test_order_and_follow_set_the_order_and_follow_lends_no_words(model):
    order = [6, 7, 8, 9, 1, 2, 3, 4, 5, 10]
    guide = "Because her alarm was broken, she missed the zeppelin."
    asked = [Request(CLAUSES, order=order), Request(CLAUSES, follow=guide)]
    for result in model.paraphrase(asked, nofilter=True):
        [found] = result.paraphrases
        assert found.order == order
        assert (
            found.text.index("alarm") < found.text.index("train") and "zeppelin" not in found.text
        )


def test_an_order_combines_with_hard_controls(model):
    guide = "because her alarm was broken she missed the train"
    [result] = model.paraphrase(CLAUSES, follow=guide, include="since", exclude="because", num=2)
    assert texts(result)[0].startswith("Since") and "because" not in str(texts(result)).lower()
    assert "cannot serve template" in model.paraphrase(CLAUSES, template="(S)")[0].error


def test_outputs_are_written_as_the_input_was(model):
    [result] = model.paraphrase("she did n't catch the train , because she slept late .")
    assert texts(result)
    assert all(text.islower() and is_pretokenized(text) for text in texts(result))


def test_capital_letters_brackets_and_unknown_characters_survive(model):
    spans = ["X", "https://example.org/a?b=[1]", "{name}", "Łódź"]
    source = "Yesterday Plan {} was sent to {} by {} in {}.".format(*spans)
    [result] = model.paraphrase(source)
    assert texts(result)
    assert all(span in text for span in spans for text in texts(result))


def test_a_paragraph_keeps_its_sentences_and_their_spacing(model):
    [result] = model.paraphrase(f"{CLAUSES}\n\nThe next one left Oslo an hour later.", num=2)
    assert texts(result)
    for first, second in (text.split("\n\n") for text in texts(result)):
        assert "she" in first.lower().split() and first.endswith(".") and "Oslo" in second


def test_a_bad_request_gets_its_error_and_the_others_go_on(model):
    asked = ["", "?!", "word " * 200, Request("Go home.", order=[1, 2]), None, CLAUSES]
    *bad, good = model.paraphrase(asked)
    causes = ["empty", "no words", "200 tokens", "2 ranks for 3 tokens", "must be a string"]
    assert all(cause in result.error for cause, result in zip(causes, bad, strict=True))
    assert good.paraphrases and (good.id, good.error) == (6, None)


def test_notes_say_why_there_are_fewer(model):
    [result] = model.paraphrase("Thanks.", num=20)
    assert f"found {len(result.paraphrases)} of 20" in result.notes[0]


@pytest.mark.parametrize("option", [{"num": 0}, {"num": None}, {"beam": 2.5}, {"top_k": -1}])
def test_a_bad_option_raises(model, option):
    with pytest.raises(InputError, match=next(iter(option))):
        model.paraphrase(CLAUSES, **option)


def test_a_model_trained_without_orders_says_so(prepared, tools, tmp_path):
    from configs import reap

    config = reap.get_config()
    config.update(data=str(prepared))
    config.model.update(use_order=False, width=16, inner_width=16, layers=1)
    task = ReapTask(config)
    stored = exports.StoredModel(task.spec, task.initial_params(0), task.vocabulary)
    exports.export_model(tmp_path, stored, {})
    [result] = SowReap(tmp_path, None, tools).paraphrase("Go.", order=[1, 2], nofilter=True)
    assert "trained without orders" in result.error
