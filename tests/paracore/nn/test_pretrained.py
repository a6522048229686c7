import jax
import numpy as np
import pytest
import torch
import transformers

from paracore.errors import InputError
from paracore.nn import bert, deberta, lora, t5
from paracore.runtime import hub


def padded_ids(pad, length=150):
    ids = np.random.default_rng(0).integers(3, 60, (2, length))
    ids[1, length // 2 :] = pad
    return ids


def t5_logits(network, params, ids, targets):
    def run(params):
        bound = network.bind({"params": params})
        return bound({"ids": ids, "targets": targets}) @ bound.output_vectors(np.arange(320)).T

    return jax.jit(run)(params)


@pytest.mark.parametrize(
    "settings", [{}, {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}]
)
def test_t5_matches_transformers(make_t5, settings):
    folder, reference = make_t5(**settings)
    ids, targets = padded_ids(0), padded_ids(5, 140)  # Longer than the last distance bucket.
    wanted = reference(torch.tensor(ids), torch.tensor(ids != 0), labels=torch.tensor(targets))
    found = t5_logits(*t5.load_t5(folder), ids, targets)
    np.testing.assert_allclose(found, wanted.logits.detach(), atol=1e-4)


def test_deberta_matches_transformers(make_deberta):
    (folder, reference), ids = make_deberta(), padded_ids(0, 40)  # Past the last distance bucket.
    network, params = deberta.load_deberta(folder)
    found = jax.jit(network.apply)({"params": params}, ids, ids != 0)
    wanted = reference(torch.tensor(ids), torch.tensor(ids != 0))
    np.testing.assert_allclose(found[:, 0], wanted.logits.detach(), atol=1e-4)


def test_an_adapters_own_gradient_is_the_one_that_jax_derives():
    given = [np.random.default_rng(0).normal(size=shape) for shape in ((5, 4), (4, 2), (2, 3))]
    ours = jax.grad(lambda *x: (lora.product(*x) ** 2).sum(), (0, 1, 2))(*given)
    derived = jax.grad(lambda x, down, up: ((x @ down @ up) ** 2).sum(), (0, 1, 2))(*given)
    for own, wanted in zip(ours, derived, strict=True):
        np.testing.assert_allclose(own, wanted, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("kind", ["Bert", "Roberta"])
def test_encoder_matches_transformers(tmp_path, kind):
    torch.manual_seed(0)
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=60,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=48,
        num_labels=3,
        initializer_range=0.2,
    )
    reference = getattr(transformers, f"{kind}ForSequenceClassification")(config).eval()
    reference.save_pretrained(tmp_path)
    ids = padded_ids(config.pad_token_id, 20)
    mask, segments = ids != config.pad_token_id, ids % 2
    wanted = reference(*map(torch.tensor, (ids, mask, segments)), output_hidden_states=True)

    network, params = bert.load_encoder(str(tmp_path))
    states = jax.jit(network.apply)({"params": params}, ids, mask, segments)
    for ours, theirs in zip(states, wanted.hidden_states[1:], strict=True):
        np.testing.assert_allclose(ours[mask], theirs.detach().numpy()[mask], atol=1e-4)


def test_adapter_starts_as_nothing_and_merges_exactly(make_t5):
    network, base = t5.load_t5(make_t5()[0])
    ids = np.array([[5, 319, 7, 1]])
    adapter = lora.create(base, rank=4, seed=0)
    plain = t5_logits(network, base, ids, ids)
    np.testing.assert_allclose(
        t5_logits(network, lora.attach(base, adapter), ids, ids), plain, atol=1e-5
    )

    rng = np.random.default_rng(0)
    adapter["words"] = lora.new_rows(base["words"]["embedding"], 3, seed=0)
    adapter = jax.tree.map(lambda x: (x + rng.normal(0, 0.05, x.shape)).astype("f"), adapter)
    attached = t5_logits(network, lora.attach(base, adapter), ids, ids)
    np.testing.assert_allclose(
        t5_logits(network, lora.merge(base, adapter), ids, ids), attached, atol=1e-4
    )
    assert np.abs(attached - plain).max() > 0.1


def test_a_missing_file_or_wrong_kind_is_named(tmp_path, make_t5):
    with pytest.raises(hub.MissingModelError, match=r"has no config\.json"):
        t5.load_t5(str(tmp_path))
    with pytest.raises(InputError, match="not a BERT or RoBERTa"):
        bert.load_encoder(make_t5()[0])
