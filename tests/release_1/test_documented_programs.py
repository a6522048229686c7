"""The programs and commands in the manual of commit 48fea94 still work.

`CHANGELOG.md` lists the breaks, which are left out. Commands that would take hours or need other
machines only have their flags parsed.
"""

import json
import lzma
import shlex
from pathlib import Path

import pytest

from input_pipeline.record_data import SAMPLE

PAIRS = SAMPLE.read_text().splitlines(keepends=True)
TEXT = "We stayed at home because the roads were covered in ice."


@pytest.fixture
def sowreap(verb, few_shapes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda command, **options: verb(*shlex.split(command), **options)


def test_the_python_programs(paraphraser, few_shapes, monkeypatch):
    from cpgn_jax import Cpgn, InputError, Paraphrase, Result
    from sowreap_jax import Request, SowReap

    for package in ("sowreap_jax", "cpgn_jax"):  # They share what is already loaded.
        monkeypatch.setattr(f"{package}.paraphraser.Tools", lambda *names: paraphraser.tools)
    results = SowReap.load().paraphrase(
        ["The council approved the plan.", Request("She left early.", follow="early she left")],
        num=3,
    )
    assert not results[1].error and isinstance(results[0].paraphrases[0], Paraphrase)
    model = Cpgn.load()
    [result] = model.paraphrase(
        "The council approved the plan.", exclude=["approved"], length="5-7"
    )
    assert isinstance(result, Result) and result.paraphrases and model.templates()
    with pytest.raises(InputError):
        model.paraphrase("Go.", num=0)


@pytest.mark.parametrize(
    ("flags", "opening"),
    [
        (f'--text="{TEXT}"', ""),
        (
            '--text="They have broken the armistice." '
            '--include="* violated * ceasefire $" --length=5',
            "They",
        ),
        ('--text="She left because it rained." --template="(S(SBAR)(,)(NP)(VP)(.))"', "Because"),
        (
            '--text="She left because it rained." --order="4 5 1 2 3 6" --exclude=because',
            ("Since", "As", "It", "The rain", "Rain"),
        ),
    ],
    ids=["plain", "include", "template", "order"],
)
def test_a_text_is_paraphrased(sowreap, flags, opening):
    first, *_ = sowreap(f"paraphrase {flags}").splitlines()
    assert first.startswith(opening) and first not in flags


def test_files_are_paraphrased(sowreap):
    Path("texts.txt").write_text(TEXT)
    Path("reviews.csv").write_text(f"stars,review\n4,{TEXT}\n")
    sowreap("paraphrase --input=texts.txt --output=out.jsonl --num=3")
    sowreap("paraphrase --input=reviews.csv --column=review --output=more.csv")
    assert len(json.loads(Path("out.jsonl").read_text())["paraphrases"]) == 3
    assert Path("more.csv").read_text().startswith(f"stars,review,paraphrase,rank,note\n4,{TEXT},")


def test_systems_are_evaluated(sowreap):
    Path("pairs.tsv").write_text("".join(PAIRS[:2]))
    printed = sowreap("evaluate --input=pairs.tsv --orders=reference --num=1 --nofilter")
    assert "unanswered: 0" in printed and "oracle_perplexity" in printed
    Path("theirs.txt").write_text("".join(pair.split("\t")[1] for pair in PAIRS[:2]))
    Path("ours.jsonl").write_text('{"paraphrases": [{"text": "No."}]}\n' * 2)
    flags = "--input=pairs.tsv --outputs=theirs.txt --against=ours.jsonl --format=json"
    assert json.loads(sowreap(f"evaluate {flags}"))["against"]["bleu"]["difference"] > 99
    flags = "--input=pairs.tsv --limit=1 --diverse --num=2 --nofilter --metrics=bleu --format=json"
    assert json.loads(sowreap(f"evaluate {flags}"))["bleu"] > 0


def test_a_model_is_trained_and_used(sowreap, make_t5):
    Path("a.tsv.xz").write_bytes(lzma.compress("".join(PAIRS[:8]).encode()))
    Path("b.tsv").write_text("".join(PAIRS[8:16]))
    sowreap("prepare --input=a.tsv.xz,b.tsv --reversible=b --output=records")
    tiny = (
        f"--config.steps=1 --config.model.base={make_t5(num_layers=1)[0]} --config.buckets=(128,)"
    )
    tiny += " --config.select.overlap=(0,1) --config.select.length_ratio=(0,9) --config.max_cuts=99"
    sowreap(f"train --config=configs/reap_t5.py --config.data=records --workdir=runs/mine {tiny}")
    flags = '--text="The council approved the plan." --format=jsonl --nofilter --num=1'
    result = json.loads(sowreap(f"paraphrase --model=runs/mine {flags}"))
    assert "past the length limit" in result["notes"][0]  # The shipped model would have answered.


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --input=test.tsv --experiment=sowreap --runs=runs --sow=runs/sow --output=out",
        "evaluate --input=a.tsv --limit=100 --experiment=cpgn --parts=reference,free,plots "
        "--per_input=1 --runs=runs --records=records --output=out",
        "prepare --input=para-nmt-50m.txt --input_format=paranmt --output=records --seed=2 "
        "--vocab_size=32000 --dev_share=0.0002 --keep=a=9000,b=6000",
        "prepare --input=pairs.tsv --output=records --staging=gs://BUCKET/staging "
        '--beam_options="--runner=DataflowRunner --project=P"',
        "train --config=reap --config.data=records --config.batch_pieces=16384 "
        "--config.precision=bfloat16 --coordinator=HOST0:1234 --processes=2 --process=0",
        "train --config=configs/cpgn.py --config.constraints=length,include "
        "--config.constraint_dropout=0 --config.model.constraint_width=64",
        "serve --port=0 --queue=2 --num=2",
    ],
    ids=lambda command: command[:24],
)
def test_a_long_command_still_has_its_flags(sowreap, command):
    assert sowreap(command, main=False) == ""
    with pytest.raises(Exception, match="Unknown command line flag"):
        sowreap(f"{command} --absent", main=False)
