import pytest

from configs import parser as parser_config
from input_pipeline import treebanks
from input_pipeline.parser_task import ParserTask, join_hyphenated, score_parser
from input_pipeline.record_data import SAMPLE
from paracore.errors import InputError
from paracore.io.conllu import GoldSentence
from paracore.syntax.loading import load_parser
from paracore.text.tokens import tokenize


def test_hyphenated_words_join_in_both_layers():
    words, tags = ["a", "well", "-", "fed", "cat"], ["DT", "RB", "HYPH", "VBN", "NN"]
    chains = {(0, 5): ("NP",), (1, 4): ("ADJP",), (1, 2): ("ADVP",)}
    joined = join_hyphenated(GoldSentence(words, tags, chains, [5, 4, 2, 5, 0]))
    assert joined == GoldSentence(
        ["a", "well-fed", "cat"], ["DT", "", "NN"], {(0, 3): ("NP",), (1, 2): ("ADJP",)}, [3, 3, 0]
    )


def test_a_bad_treebank_line_is_named(tmp_path):
    (tmp_path / "x.train.trees").write_text("(ROOT (NP (NN a)))\n(ROOT (NP\n")
    with pytest.raises(InputError, match=r"x\.train\.trees, line 2"):
        treebanks.read_split(tmp_path, "train")


def test_documents_can_be_left_out_of_training(tmp_path):
    row = "1\t{}\t_\t_\tNN\t_\t0\t_\t_\t_\n\n".format
    content = f"# newdoc id = a_1\n{row('x')}{row('y')}# newdoc id = b_1\n{row('z')}"
    for split in ("train", "dev"):
        (tmp_path / f"t.{split}.conllu").write_text(content)
    config = parser_config.get_config()
    config.update(data=str(tmp_path), skip_documents="a_")
    assert [sentence.words for sentence in ParserTask(config)._train] == [["z"]]
    config.skip_documents = "a_,c_"
    with pytest.raises(InputError, match="starts with c_"):
        ParserTask(config)


def test_a_new_parser_learns_a_tiny_treebank(train, tmp_path, parser):
    lines = SAMPLE.read_text().splitlines()[10:18]
    parses = parser.parse([tokenize(line.split("\t")[0]) for line in lines])
    for split in ("train", "dev"):
        (tmp_path / f"t.{split}.trees").write_text("\n".join(p.to_ptb() for p in parses))
        (tmp_path / f"t.{split}.conllu").write_text("\n".join(p.to_conllu() for p in parses))
    config = parser_config.get_config()
    config.update(data=str(tmp_path), steps=50, warmup_steps=5, buckets=(16,), batch_pieces=128)
    export = train(ParserTask(config), tmp_path / "run")
    scores = score_parser(load_parser(str(export)), treebanks.read_split(tmp_path, "dev")["t"])
    assert min(scores["tags"], scores["f1"], scores["attachment"]) > 90
