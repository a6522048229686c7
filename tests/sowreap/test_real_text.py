"""Text that paraphrasers are known to damage, and a floor on the shipped models' quality."""

import re
from pathlib import Path
from statistics import fmean

import pytest

from paracore.evaluation.bleu import Bleu
from paracore.text.lexical import bare_words, is_reordered

# A text, and what every paraphrase of it must still hold.
SURVIVORS = {
    "prices": ("She paid $4.75 for 1 1/2 loaves because the shop was closing.", "$4.75", "1 1/2"),
    "figures": ("Sales rose by 12.5% in 2019 because 1,200 stores opened.", "12.5%", "1,200"),
    "abbreviations": ("Prof. Diaz moved to the U.K. after the war ended.", "Prof. Diaz", "U.K."),
    "a URL": ("If you need help, visit https://a.org/x_(1)?q=2 today.", "https://a.org/x_(1)?q=2"),
    "an address": ("Please write to jo.e+1@mail.org if the parcel is late.", "jo.e+1@mail.org"),
    "code": ("Run `git pull -r` before you start the work.", "`git pull -r`"),
    "tags": ("Click <i>Next</i> when you are ready in GIMP 2.10.", "<i>Next</i>", "GIMP 2.10"),
    "fields": ("We will send {count} books to %s when they arrive.", "{count}", "%s"),
    "accents": ("Renée paid €9 at the café because she was hungry.", "Renée", "€9", "café"),
    "other letters": ("We visited Łódź because the tickets were cheap.", "Łódź"),
    "emoji": ("We won the game because our keeper was great! 🎉👍🏽", "! 🎉👍🏽"),
    "curly quotes": ("When he arrived, the sign said “closed” in red.", "“closed”"),
    "a quotation": (
        'The coach said, "We lost because we were slow," before he left the room.',
        "We lost because we were slow",
    ),
    "placeholder letters": ("Team X beat team Y because the field was wet.", " X", " Y"),
    "pattern signs": ("We paid 2 * 6 $ because the room was large.", "2 * 6 $"),
    "special strings": ("The model prints </s> and <pad> when it fails.", "</s>", "<pad>"),
    "TeX": (r"Older studies~\cite{roe} found that the gap grows over time.", r"~\cite{roe}"),
    "emphasis": ("We left early because the hall was *very* cold.", "*very*"),
    "a spaced unit": ("We stopped work because the room had reached 31.5 °C.", "31.5 °C"),
    "a heading": ("# Notes\n\nClose the window before you leave the house.", "# Notes\n\n"),
    "a list": ("1. Wash the rice before you cook it.\n2. Add salt.", "1. ", "\n2. "),
}
ENDINGS = {
    "a stop": "Lock the door, then phone Anna if you need help.",
    "a question": "Why did the children leave the party so quickly?",
    "a yes-no question": "Can you help me with this problem tomorrow?",
    "an exclamation": "We finally finished the job this morning!",
    "no stop": "We stayed inside because the weather was bad",
}
CASES = {
    "capitals": "WE CANCELLED THE TRIP BECAUSE THE WEATHER WAS BAD.",
    "lower case": "we cancelled the trip because the weather was bad.",
}
LONG = (
    "When you get to the house, which stands at the end of a narrow lane behind the old mill, you "
    "should walk around to the back, open the small wooden gate, follow the path past the apple "
    "trees and the empty pond, and look for the shed, because the spare key is inside the green "
    "watering can."
)
FOREIGN = ("Der Zug ist heute sehr spät angekommen.", "Поезд сегодня пришёл очень поздно.")
UNCHANGING = ("Thanks.", "https://example.org/a")
EVERYDAY = (Path(__file__).parents[2] / "benchmarks/everyday_dev.txt").read_text().splitlines()
ENDLESS = "and so it went on - " * 60


@pytest.fixture(scope="module")
def results(sow_reap, few_shapes):
    texts = [case[0] for case in SURVIVORS.values()]
    texts += [*ENDINGS.values(), *CASES.values(), LONG, *FOREIGN, *UNCHANGING, ENDLESS, *EVERYDAY]
    return {result.source: result for result in sow_reap.paraphrase(texts, num=3)}


def outputs(result):
    """There must be some, and none may be the source in other case or punctuation."""
    texts = [paraphrase.text for paraphrase in result.paraphrases]
    assert texts, result
    assert bare_words(result.source) not in map(bare_words, texts)
    return texts


@pytest.mark.parametrize("kind", SURVIVORS)
def test_a_span_survives_in_a_real_paraphrase(results, kind):
    source, *spans = SURVIVORS[kind]
    for text in outputs(results[source]):
        assert all(span in text for span in spans), text
        assert not re.search("[\ue000-\uf8ff⁇▁]", text)


@pytest.mark.parametrize("kind", ENDINGS)
def test_an_output_opens_and_ends_as_its_source(results, kind):
    source = ENDINGS[kind]
    for text in outputs(results[source]):
        assert text[0].isupper() and re.search(r"\W*$", text)[0] == re.search(r"\W*$", source)[0]
        assert text.startswith(("Why", "What", "How come")) == source.startswith("Why")


def test_case_is_kept(results):
    assert all(map(str.isupper, outputs(results[CASES["capitals"]])))
    assert all(map(str.islower, outputs(results[CASES["lower case"]])))


def test_a_long_sentence_keeps_its_end(results):
    assert all("green watering can" in text for text in outputs(results[LONG]))


def test_what_cannot_be_reworded_gets_a_note_or_an_error(results):
    for text in FOREIGN:
        assert not results[text].paraphrases and "not seem to be English" in results[text].notes[0]
    assert "no words to reword" in results[UNCHANGING[1]].notes[0]
    assert results[UNCHANGING[0]].notes
    assert "360 tokens; the limit is 120" in results[ENDLESS].error


def test_ordinary_sentences_get_varied_paraphrases_that_the_judge_trusts(results):
    """The floors lie well under what the shipped weights do. The judge has tests of its own."""
    sources = [*EVERYDAY, *ENDINGS.values()]
    found = [(source, p) for source in sources for p in results[source].paraphrases]
    reordered = {s for s, p in found if is_reordered(bare_words(s), bare_words(p.text))}
    assert len(found) >= 0.8 * 3 * len(sources) and len(reordered) >= 0.55 * len(sources)
    assert fmean(p.quality for _, p in found) >= 0.7
    assert fmean(p.similarity for _, p in found) >= 0.85
    assert fmean(Bleu().sentence(p.text, source) for source, p in found) <= 62
