"""Tiny random base models, and small prepared records, built once for the whole run."""

import gc
import importlib.util
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "input_pipeline" / "sample.tsv"

os.environ.setdefault("JAX_PLATFORMS", "cpu")
# No library may go looking for a cloud it runs on.
os.environ |= {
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
        patch.setattr("paracore.runtime.batching._ROW_DIVISORS", (16,))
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
        subwords = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(SAMPLE.read_text().split()),
            model_writer=subwords,
            vocab_size=280,
            character_coverage=1.0,
            pad_id=0,
            eos_id=1,
            unk_id=2,
            bos_id=-1,
            minloglevel=2,
        )
        (folder / "spiece.model").write_bytes(subwords.getvalue())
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
def paraphraser():
    import sowreap

    return sowreap.load()


@pytest.fixture(scope="session")
def tools(paraphraser):
    return paraphraser.tools


@pytest.fixture(scope="session")
def sow_reap(paraphraser):
    return paraphraser.pipeline("sowreap")


@pytest.fixture
def verb(paraphraser, monkeypatch, capfd):
    """Runs an entry point's `main` in this process, where the shipped models are already loaded.

    It returns what the command printed. `main=False` only parses the flags.
    """
    from absl import flags
    from absl.testing import flagsaver

    import sowreap
    import sowreap_cli

    def load(model="auto", *, sow=None, **others):
        chosen = sowreap.Paraphraser(model, sow, paraphraser.tools)
        if not chosen.folder and not sow:
            chosen._pipelines = paraphraser._pipelines
        return chosen

    def run(name, *arguments, main=True):
        for shared in (path.stem for path in ROOT.glob("launch/*_flags.py")):
            sys.modules.pop(f"sowreap_cli.{shared}", None)  # So that it defines its flags again.
            vars(sowreap_cli).pop(shared, None)
        spec = importlib.util.spec_from_file_location("verb", ROOT / "launch" / f"{name}.py")
        module = importlib.util.module_from_spec(spec)
        with flagsaver.flagsaver(), monkeypatch.context() as patch:
            patch.setattr(sowreap, "load", load)
            patch.setitem(sys.modules, "verb", module)
            spec.loader.exec_module(module)
            patch.setattr(sys, "argv", [name, *map(str, arguments)])
            if name == "train":
                sys.argv[1:] = map(module.with_shipped_config, sys.argv, sys.argv[1:])
            assert flags.FLAGS(sys.argv) == [name]
            if main:
                module.main()
        for key in [key for key in flags.FLAGS if key.startswith("config.")]:
            delattr(flags.FLAGS, key)
        return capfd.readouterr().out

    return run


@pytest.fixture(scope="session")
def train():
    from input_pipeline.stream import Stream
    from paracore.training import trainer

    return lambda task, *place, **options: trainer.train(task, Stream(task), *place, **options)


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

    analysis = Analysis(tools)
    return lambda sources, references: Suite(sources, references, analysis, "none")


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, parser, encoder):
    """The bundled sample as records."""
    from input_pipeline import prepare, survey

    folder = tmp_path_factory.mktemp("records")
    settings = survey.Settings(reversible=("sample",), dev_share=0.1, vocab_size=1500)
    prepare.prepare([SAMPLE], folder, settings, parser, encoder)
    return folder
