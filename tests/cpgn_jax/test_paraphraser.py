"""The Python API, with the shipped weights."""

import logging
import re

import pytest

from cpgn_jax import Request, catalogue
from paracore.syntax.templates import Template, read_template
from paracore.text.tokens import tokenize

TEXT = "The old guests left the hotel because it rained."
FRONTED = "(S(SBAR)(,)(NP)(VP)(.))"


@pytest.fixture(scope="module")
def model(paraphraser, few_shapes):
    return paraphraser.pipeline("cpgn")


def texts(result):
    assert result.paraphrases, result
    return [paraphrase.text for paraphrase in result.paraphrases]


def test_a_pattern_and_a_length_hold_together(model):
    text, pattern = "They have broken the armistice.", "* violated * ceasefire $"
    [result] = model.paraphrase(text, include=pattern, length=5)
    for output in texts(result):
        assert re.search(r"\bviolated\b.* ceasefire\.$", output) and len(output.split()) == 5
    assert result.paraphrases[0].constraints == {"length": True, "include": True}


def test_each_request_keeps_its_own_controls(model):
    asked = [
        Request(TEXT, exclude=["OLD", "because"]),
        Request(TEXT, protect="old guests", include="since"),
        Request("we can not go , because it is raining .", length="8-9"),
    ]
    banned, protected, tokenised = map(texts, model.paraphrase(asked, num=2, min_quality=0))
    assert not re.search(r"\b(old|because)\b", " ".join(banned), re.I)
    assert all("old guests" in text and "since" in text.lower() for text in protected)
    assert all(len(text.split()) in (8, 9) and text.endswith(" .") for text in tokenised)


def test_a_template_or_an_exemplar_sets_the_syntax(model, parser):
    exemplar = "When the bell rang, we went home."
    asked = [Request(TEXT, template=FRONTED), Request(TEXT, exemplar=exemplar)]
    for name, result in zip(("template", "exemplar"), model.paraphrase(asked, num=2), strict=True):
        parses = parser.parse([tokenize(text) for text in texts(result)])
        fits = [Template.of(parse.tree).top(2) == read_template(FRONTED) for parse in parses]
        assert fits[0] and [p.constraints for p in result.paraphrases] == [{name: f} for f in fits]


def test_with_no_control_the_templates_vary(model, parser):
    [result] = model.paraphrase(TEXT, min_quality=0)
    parses = parser.parse([tokenize(text) for text in texts(result)])
    assert len({Template.of(parse.tree).top(2) for parse in parses}) > 1


def test_similarity_steers_how_much_changes(model):
    asked = [Request(TEXT, similarity=s) for s in (0.8, 0.97)]
    far, near = model.paraphrase(asked, num=1, min_quality=0)
    assert far.paraphrases[0].similarity < near.paraphrases[0].similarity - 0.04


def test_an_impossible_request_gets_a_reason_and_no_output(model):
    [result] = model.paraphrase(TEXT, length=2)
    assert not result.paraphrases and result.error is None
    assert result.notes[0] == "no natural paraphrase of 2 words; try 8 to 11"
    assert re.match(r"found 0 of 5; of the other candidates, \d+ \w+", result.notes[1])


def test_nohard_reports_what_was_broken(model):
    [result] = model.paraphrase(TEXT, length=1, nohard=True, nofilter=True)
    [found] = result.paraphrases
    assert found.constraints == {"length": False} and len(found.text.split()) > 1


def test_a_paragraph_is_never_returned_with_a_banned_word(model):
    asked = [Request(f"{TEXT}\n\n2. Stay.", exclude=word) for word in ("old", "2")]
    served, unserved = model.paraphrase(asked, min_quality=0)
    assert all(re.fullmatch(r"(?i)(?!.*\bold\b).*\.\n\n2\. .*", text) for text in texts(served))
    assert not unserved.paraphrases and "broke a control as a whole text" in unserved.notes[-1]


def test_what_it_cannot_serve_is_refused(model):
    asked = [Request(TEXT, follow="it rained"), Request(TEXT, include="Łódź")]
    follow, letters = (result.error for result in model.paraphrase(asked))
    assert "cannot serve follow" in follow and "cannot write" in letters


def test_the_commonest_templates_can_be_listed_and_read_back(model):
    shares = model.templates()
    assert next(iter(shares)) == "(ROOT(S(NP)(VP)(.)))" and sum(shares.values()) <= 1
    assert all(str(read_template(text)) == text for text in shares)


def test_a_sentence_is_offered_only_templates_that_suit_it_each_with_an_example(model, parser):
    suited = model.templates(TEXT)
    fronted = str(read_template(FRONTED))
    assert fronted in suited and not any("(SQ" in template for template in suited)
    [parse] = parser.parse([tokenize(suited[fronted])])
    assert str(Template.of(parse.tree).top(2)) == fronted


def test_nearly_all_of_the_training_data_has_a_template_with_an_example(model):
    shares = model.templates()
    assert sum(shares.get(own, 0) for own in catalogue.examples()) > 0.97 * sum(shares.values())


def test_a_question_is_offered_its_clause_in_front(model):
    suited = model.templates("Do they close the pool if it rains?")
    assert "(ROOT(SQ(SBAR)(,)(VBP)(NP)(VP)(.)))" in suited


def test_a_model_of_full_trees_warns_of_a_shallow_template(model, monkeypatch, caplog):
    monkeypatch.setattr(model, "_learnt", {"tree"})
    with caplog.at_level(logging.WARNING, "sowreap"):
        model.paraphrase(TEXT, template="(S(NP)(VP)(.))", nofilter=True, nohard=True)
    assert "trained without the top2 constraint" in caplog.text


def test_a_constraint_that_the_model_never_learnt_gets_one_warning(model, monkeypatch, caplog):
    monkeypatch.setattr(model, "_learnt", {"include"})
    with caplog.at_level(logging.WARNING, "sowreap"):
        model.paraphrase([TEXT, TEXT], length=9, nofilter=True, nohard=True)
    assert caplog.text.count("trained without the length constraint") == 1


def test_the_model_is_told_to_avoid_only_one_content_word_of_a_banned_phrase(model, monkeypatch):
    jobs = []

    def record(asked, search):
        jobs.extend(asked)
        return [[] for _ in asked]

    monkeypatch.setattr(model.model, "generate", record)
    model.paraphrase(TEXT, exclude="left the hotel", num=1)
    assert {tuple(job.values["exclude"][0].words) for job in jobs} == {("left",), ("hotel",)}
    assert all(len(job.hard_controls.exclude[0].words) == 3 for job in jobs)


@pytest.mark.parametrize("nofilter", [False, True])
@pytest.mark.parametrize("nohard", [False, True])
def test_guidance_is_used_only_with_neither_search_nor_judge(model, monkeypatch, nohard, nofilter):
    def record(asked, search):
        guided.update(job.guidance > 0 for job in asked)
        return [[] for _ in asked]

    guided = set()
    monkeypatch.setattr(model.model, "generate", record)
    model.paraphrase(TEXT, length=9, num=1, nohard=nohard, nofilter=nofilter)
    assert guided == {nohard and nofilter}
