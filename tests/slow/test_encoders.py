"""Sentence encoders beside sentence-transformers, and in a study."""

import json
import shutil

import numpy as np
import polars as pl
import pytest
from studies import make_study, run, tickets
from tiny_encoder import write_tiny_encoder

from embedgrid import InputError, load_model
from embedgrid.features.encoders import SentenceEncoder
from embedgrid.features.sentences import Transformer
from embedgrid.text.documents import Documents

pytestmark = pytest.mark.slow

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [*tickets(20)[0], "", "  Où est ma CARTE? 請求書\n", "The parcel came late, and the box was open. " * 70]
DOCUMENTS = Documents(pl.Series(TEXTS), None)


def cosines(encoder, library):
    expected = library.encode([encoder.prefix + text.strip() for text in TEXTS], normalize_embeddings=True)
    return (encoder.encode(DOCUMENTS)[:, : expected.shape[1]] * expected).sum(axis=1)


@pytest.mark.parametrize(
    ("source", "prefix"),
    [
        (MINILM, ""),
        ("intfloat/e5-small-v2", "query: "),
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", ""),
    ],
)
def test_the_default_encoders_are_close_to_the_library_and_ignore_the_batch(source, prefix):
    from sentence_transformers import SentenceTransformer

    encoder = SentenceEncoder(source, prefix=prefix)
    found = cosines(encoder, SentenceTransformer(source))
    assert found.mean() > 0.99 and found.min() > 0.97
    assert encoder.count_cut(DOCUMENTS.texts) == 1
    alone = [encoder.encode(Documents(pl.Series([text]), None)) for text in TEXTS]
    assert np.array_equal(np.vstack(alone), encoder.encode(DOCUMENTS))


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "camembert", "mpnet", "distilbert"])
def test_each_family_equals_the_library(family, tmp_path):
    import torch
    from tokenizers import Tokenizer
    from transformers import AutoConfig, AutoModelForMaskedLM

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 200}
    config = AutoConfig.for_model(family, vocab_size=120, intermediate_size=64, hidden_dim=64, **sizes)
    model = AutoModelForMaskedLM.from_config(config).eval()
    for name, weight in model.named_parameters():
        if "norm" not in name.lower():
            torch.nn.init.normal_(weight, std=2 if "relative" in name else 0.15)
    source = write_tiny_encoder(tmp_path)
    model.save_pretrained(source)
    texts = [TEXTS[0], TEXTS[-1][:220]]
    vectors = SentenceEncoder(source).encode(Documents(pl.Series(texts), None))
    for text, vector in zip(texts, vectors, strict=True):
        ids = Tokenizer.from_file(f"{source}/tokenizer.json").encode(text).ids
        expected = model.base_model(torch.tensor([ids]))[0][0].mean(0).detach().numpy()
        np.testing.assert_allclose(vector[-32:], expected, atol=0.06)


def test_a_published_onnx_file_is_used_where_there_are_no_safetensors():
    from sentence_transformers import SentenceTransformer

    encoder = SentenceEncoder("Xenova/all-MiniLM-L6-v2", max_tokens=256)
    assert cosines(encoder, SentenceTransformer(MINILM)).min() > 0.999


def test_the_librarys_encoder_equals_the_library_and_runs_once(monkeypatch):
    from sentence_transformers import SentenceTransformer

    encoded = Transformer(MINILM).index(DOCUMENTS)
    np.testing.assert_allclose(encoded, SentenceTransformer(MINILM).encode(TEXTS), atol=1e-5)
    monkeypatch.delattr(Transformer, "run")
    assert np.array_equal(Transformer(MINILM).index(DOCUMENTS), encoded)


def test_a_stored_encoder_cannot_name_other_code():
    features = Transformer(MINILM)
    features.files_ = {"modules.json": np.frombuffer(b'[{"type": "this.s", "path": ""}]', np.uint8)}
    with pytest.raises(InputError, match=r"this\.s"):
        features.encode(DOCUMENTS)


@pytest.mark.parametrize("features", ["minilm", "sentence_transformer", "model2vec"])
def test_the_saved_model_needs_no_source(features, tmp_path):
    study, overrides = make_study(tmp_path), []
    if features == "model2vec":
        from model2vec.distill import distill

        distill(MINILM, pca_dims=64).save_pretrained(tmp_path / "static")
        overrides = [f"features.source={tmp_path / 'static'}"]
    run(study, "embedgrid", "run", f"features={features}", "model=logistic", "hydra.run.dir=job", *overrides)
    assert json.loads((study / "job/result.json").read_bytes())["cv_accuracy"] > 0.65
    shutil.rmtree(tmp_path / "static", ignore_errors=True)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    assert "billing" in run(study, "embedgrid", "predict", "job/model", input="text\nrefund my invoice\n", env=offline)
    model, texts = load_model(study / "job/model"), DOCUMENTS.texts.to_list()
    np.testing.assert_allclose(model.predict_proba(texts)[:1], model.predict_proba(texts[:1]), atol=1e-4)
