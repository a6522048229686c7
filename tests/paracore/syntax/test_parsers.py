import json
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from paracore.errors import InputError
from paracore.syntax import dependencies
from paracore.syntax.parser import parse_lines
from paracore.syntax.stanza_parser import StanzaParser
from paracore.text.tokens import MAX_TOKENS, tokenize

SAMPLE = Path(__file__).parents[3] / "input_pipeline" / "sample.tsv"


def train_tiny_stanza(folder, parses):
    """Real Stanza models, barely trained, with no network and no Java."""
    import torch
    from stanza.models import constituency_parser, parser, tagger
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab

    rows = [
        "".join(
            f"{i}\t{word}\t{word}\tX\t{tag}\t_\t{head}\t{'dep' if head else 'root'}\t_\t_\n"
            for i, (word, tag, head) in enumerate(zip(p.words, p.tags, p.heads, strict=True), 1)
        )
        for p in parses
    ]
    (folder / "t.conllu").write_text("\n".join(rows) + "\n")
    (folder / "t.trees").write_text("".join(parse.to_ptb() + "\n" for parse in parses))
    vocabulary = PretrainedWordVocab(sorted({w.lower() for p in parses for w in p.words}))
    vectors = str(folder / "en/pretrain/tiny.pt")
    Pretrain(vocab=vocabulary, emb=torch.randn(len(vocabulary), 16)).save(vectors)

    def arguments(name, data, extra):
        return (
            f"--lang en --shorthand en_tiny --cpu --wordvec_pretrain_file {vectors} "
            f"--train_file {folder / data} --eval_file {folder / data} "
            f"--save_dir {folder / 'en' / name} --save_name tiny.pt {extra}"
        ).split()

    small = (
        "--no_char --hidden_dim 32 --num_layers 1 --deep_biaff_hidden_dim 32 --word_emb_dim 16 "
        "--transformed_dim 16 --tag_emb_dim 8 --dropout 0 --word_dropout 0 --optim adam --lr 0.01 "
        "--no_second_optim --max_steps 100 --eval_interval 50 --augment_nopunct 0"
    )
    tagger.main(arguments("pos", "t.conllu", f"{small} --composite_deep_biaff_hidden_dim 8"))
    parser.main(arguments("depparse", "t.conllu", f"{small} --no_checkpoint"))
    scorer = mock.MagicMock()
    scorer().__enter__().process.side_effect = (
        SimpleNamespace(f1=n / 100, kbestF1=None, treeF1=[], HasField=lambda name: False)
        for n in range(1, 100)
    )
    with (
        mock.patch("stanza.models.constituency.retagging.build_retag_pipeline", return_value=None),
        mock.patch("stanza.models.constituency.parser_training.EvaluateParser", scorer),
    ):
        extra = (
            "--retag_method xpos --no_multistage --no_checkpoint --hidden_size 32 "
            "--num_lstm_layers 1 --delta_embedding_dim 16 --optim adamw --learning_rate 0.01 "
            "--epochs 3 --epoch_size 60 --train_batch_size 10"
        )
        constituency_parser.main(arguments("constituency", "t.trees", extra))

    trained = ("pos", "depparse", "constituency")
    needs = {"tiny": {"dependencies": [{"model": "pretrain", "package": "tiny"}]}}
    default = {**dict.fromkeys([*trained, "tokenize"], "tiny"), "lemma": "identity"}
    english = {
        "lang_name": "English",
        "tokenize": {"tiny": {}},
        "lemma": {},
        "pretrain": {"tiny": {}},
    }
    english |= {**dict.fromkeys(trained, needs), "packages": {"default": default}}
    (folder / "resources.json").write_text(json.dumps({"en": english}))


@pytest.fixture(scope="module")
def taught(parser):
    lines = SAMPLE.read_text().splitlines()[10:30]
    return parser.parse([tokenize(line.split("\t")[0]) for line in lines])


@pytest.fixture(scope="module")
def stanza_parser(tmp_path_factory, taught):
    folder = tmp_path_factory.mktemp("stanza")
    train_tiny_stanza(folder, taught)
    return StanzaParser(str(folder))


@pytest.mark.parametrize("name", ["parser", "stanza_parser"])
def test_a_parse_covers_exactly_the_tokens_given(request, name):
    chosen = request.getfixturevalue(name)
    texts = ["Hi", "Set a[0] = `x y` (now)!", "\u200b 😀", "word " * MAX_TOKENS]
    sentences = [tokenize(text) for text in texts]
    for tokens, parse in zip(sentences, chosen.parse(sentences), strict=True):
        assert list(parse.tokens) == tokens
        assert (parse.tree.label, parse.tree.span) == ("ROOT", (0, len(tokens)))
        assert len(parse.tags) == len(parse.heads) == len(tokens)
        assert dependencies.is_tree(parse.heads)
    assert chosen.parse([]) == []
    with pytest.raises(InputError, match="empty"):
        chosen.parse([[]])


def test_stanza_gives_back_the_tags_and_heads_it_was_taught(stanza_parser, taught):
    found = stanza_parser.parse([parse.tokens for parse in taught])
    same = [(a.tags, a.heads) == (b.tags, b.heads) for a, b in zip(taught, found, strict=True)]
    assert sum(same) >= 15


def test_missing_stanza_models_are_explained(tmp_path):
    with pytest.raises(InputError, match=r"stanza\.download"):
        StanzaParser(str(tmp_path))


def test_the_builtin_parser_parses(parser):
    [parse] = parser.parse([tokenize("The dog chased a ball.")])
    assert parse.to_ptb() == (
        "(ROOT (S (NP (DT The) (NN dog)) (VP (VBD chased) (NP (DT a) (NN ball))) (. .)))"
    )
    assert parse.heads == (2, 3, 0, 5, 3, 3)


def test_a_bad_line_does_not_stop_the_others(parser):
    two, blank, long = parse_lines(parser, ["It rained. We left.", " ", "a " * 200], False)
    assert ([len(parse.words) for parse in two], blank) == ([3, 3], [])
    assert "200 tokens" in str(long)
