"""Tiny random base models, and small prepared records, built once for the whole run."""

import gc
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "input_pipeline" / "sample.tsv"

# No library may go looking for a cloud it runs on.
os.environ |= {
    "JAX_PLATFORMS": "cpu",
    "TPU_SKIP_MDS_QUERY": "1",
    "NO_GCE_CHECK": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "TF_CPP_MIN_LOG_LEVEL": "3",
}
# The tests mostly wait for the compiler, which these make four times as fast.
os.environ.setdefault(
    "XLA_FLAGS",
    "--xla_cpu_use_fusion_emitters=false --xla_backend_optimization_level=0 "
    "--xla_cpu_parallel_codegen_split_count=1",
)
# Each worker has one core, where a library's spare threads only spin.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# Tracing makes many objects, and each full collection walks three large libraries.
gc.set_threshold(100_000)


def pytest_configure(config):
    """A new cache of compiled programs, which parallel workers inherit and share."""
    if "SOWREAP_CACHE" not in os.environ:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        os.environ["SOWREAP_CACHE"] = folder.name
        config.add_cleanup(folder.cleanup)


def pytest_collection_modifyitems(items):
    """The core's short files go last, so that the workers finish together."""
    items.sort(key=lambda item: item.nodeid.startswith("tests/paracore/"))


@pytest.fixture(scope="module")
def few_shapes():
    """Only the smallest batches: a few sentences run in less time than a larger one compiles."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("paracore.batching._ROW_DIVISORS", (16,))
        yield


@pytest.fixture(scope="session")
def launch():
    """Runs an entry point as a user would."""

    def run(verb, *flags, stdin="", **options):
        command = [sys.executable, str(ROOT / "launch" / f"{verb}.py"), *map(str, flags)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="session")
def make_t5(tmp_path_factory):
    def make(**settings):
        import sentencepiece
        import torch
        import transformers

        folder = tmp_path_factory.mktemp("t5")
        pieces = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(SAMPLE.read_text().split()),
            model_writer=pieces,
            vocab_size=280,
            character_coverage=1.0,
            pad_id=0,
            eos_id=1,
            unk_id=2,
            bos_id=-1,
            minloglevel=2,
        )
        (folder / "spiece.model").write_bytes(pieces.getvalue())
        torch.manual_seed(0)
        sizes = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4}
        config = transformers.T5Config(vocab_size=320, decoder_start_token_id=0, **sizes | settings)
        model = transformers.T5ForConditionalGeneration(config).eval()
        if settings.get("tie_word_embeddings") is False:
            model.lm_head.weight = torch.nn.Parameter(torch.randn(320, 32) / 6)
        model.save_pretrained(folder)
        return str(folder), model

    return make


@pytest.fixture(scope="session")
def make_deberta(tmp_path_factory):
    def make():
        import tokenizers
        import torch
        import transformers

        folder = tmp_path_factory.mktemp("deberta")
        words = {word: n for n, word in enumerate(["?", "|", "item", "is", "here", "gone", "now"])}
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "?"))
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
        tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
            "| $A", "| $A | $B", [("|", 1)]
        )
        tokenizer.save(str(folder / "tokenizer.json"))
        torch.manual_seed(0)
        config = transformers.DebertaV2Config(
            vocab_size=60,
            hidden_size=32,
            pooler_hidden_size=32,
            num_hidden_layers=2,
            num_attention_heads=4,
            intermediate_size=48,
            initializer_range=0.2,
            max_position_embeddings=32,
            position_buckets=16,
            relative_attention=True,
            position_biased_input=False,
            share_att_key=True,
            norm_rel_ebd="layer_norm",
            pos_att_type=["p2c", "c2p"],
            id2label={0: "contradiction", 1: "entailment", 2: "neutral"},
        )
        model = transformers.DebertaV2ForSequenceClassification(config).eval()
        model.save_pretrained(folder)
        return str(folder), model

    return make


@pytest.fixture(scope="session")
def tools():
    from paracore.nn.bert import MINILM
    from paracore.pipeline import Tools

    return Tools("builtin", MINILM, None)


@pytest.fixture(scope="session")
def sowreap(tools):
    from sowreap_jax import SowReap

    return SowReap(None, None, tools)


@pytest.fixture(scope="session")
def parser(tools):
    return tools.parser


@pytest.fixture(scope="session")
def encoder(tools):
    return tools.encoder


@pytest.fixture(scope="session")
def make_suite(tools):
    from paracore.evaluation.analysis import Analysis
    from paracore.evaluation.suite import Suite

    analysis = Analysis(lambda: tools)
    return lambda sources, references: Suite(sources, references, analysis, "none")


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, parser, encoder):
    """The bundled sample as records."""
    from input_pipeline import prepare, survey

    folder = tmp_path_factory.mktemp("records")
    settings = survey.Settings(reversible=("sample",), dev_share=0.1, vocab_size=1500)
    prepare.prepare([SAMPLE], folder, settings, parser, encoder)
    return folder
