"""Runs our T5 weights in Transformers and in CTranslate2."""

import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import timing
import torch
import transformers

from paracore.nn import t5
from paracore.runtime import hub

Ids = Sequence[int]
# An engine maps inputs, an output limit in subwords and a batch size to outputs with no end marker.
Engine = Callable[[Sequence[Ids], int, int], list[tuple[int, ...]]]

_UNKNOWN = 2  # No engine may write this subword.

torch.set_num_threads(timing.THREADS)
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def _folder(base: str) -> Path:
    return hub.model_file(base, "model.safetensors").parent


def with_weights(base: str, params: dict[str, Any]) -> Any:
    """Returns Transformers' model of `base`, with the kernels and embedding of `params`."""
    model = transformers.T5ForConditionalGeneration.from_pretrained(_folder(base)).eval()
    model.shared.weight.data.copy_(torch.tensor(params["words"]["embedding"]))
    if "output_words" in params:
        model.lm_head.weight = torch.nn.Parameter(torch.tensor(params["output_words"]["embedding"]))
    for stack in ("encoder", "decoder"):
        for index, block in enumerate(getattr(model, stack).block):
            ours, dense = params[f"{stack}_{index}"], block.layer[-1].DenseReluDense
            names = {"gate": "wi_0", "expand": "wi_1"} if "gate" in ours else {"expand": "wi"}
            pairs = [(ours[a], getattr(dense, b)) for a, b in (names | {"shrink": "wo"}).items()]
            for name, layer in zip(("attention", "cross"), block.layer[:-1], strict=False):
                theirs = layer.SelfAttention if name == "attention" else layer.EncDecAttention
                pairs += [(own, getattr(theirs, part[0])) for part, own in ours[name].items()]
            for own, linear in pairs:
                linear.weight.data.copy_(torch.tensor(np.asarray(own["kernel"]).T))
    return model


def transformers_engine(model: Any, beams: int, **settings: Any) -> Engine:
    """Returns an engine that calls `generate`. Its inputs must be sorted by length."""

    def run(inputs: Sequence[Ids], limit: int, size: int) -> list[tuple[int, ...]]:
        outputs = []
        for start in range(0, len(inputs), size):
            rows = [torch.tensor(ids) for ids in inputs[start : start + size]]
            batch = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(model.device)
            with torch.inference_mode():
                found = model.generate(
                    batch,
                    attention_mask=batch > 0,
                    num_beams=beams,
                    max_new_tokens=limit,
                    suppress_tokens=[_UNKNOWN],
                    **settings,
                )
            outputs += [
                tuple(subword for subword in row if subword > t5.EOS) for row in found.tolist()
            ]
        return outputs

    return run


def ctranslate2_engines(model: Any, base: str, beams: int) -> dict[str, Engine]:
    import ctranslate2

    with tempfile.TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        hub.model_file(base, "tokenizer.json")  # The converter needs it.
        transformers.AutoTokenizer.from_pretrained(_folder(base)).save_pretrained(folder)
        converted = ctranslate2.converters.TransformersConverter(folder).convert(f"{folder}/ct2")
        # The converter gives our added subwords names that others have.
        names = ["<pad>", "</s>", "<unk>", *map(str, range(3, model.config.vocab_size))]
        Path(converted, "shared_vocabulary.json").write_text(json.dumps(names))
        numbers = {name: number for number, name in enumerate(names)}

        def engine(kind: str, at_once: int) -> Engine:
            threads = {"inter_threads": at_once, "intra_threads": max(timing.THREADS // at_once, 1)}
            translator = ctranslate2.Translator(converted, compute_type=kind, **threads)

            def run(inputs: Sequence[Ids], limit: int, size: int) -> list[tuple[int, ...]]:
                found = translator.translate_batch(
                    [[names[subword] for subword in ids] for ids in inputs],
                    max_batch_size=size,
                    beam_size=beams,
                    max_decoding_length=limit,
                    disable_unk=True,
                )
                return [tuple(numbers[name] for name in own.hypotheses[0]) for own in found]

            return run

        # We run two batches at once, so it may too.
        return {
            f"ctranslate2_{kind}{suffix}": engine(kind, at_once)
            for kind in ("float32", "int8")
            for suffix, at_once in (("", 1), ("_two_batches", 2))
        }
