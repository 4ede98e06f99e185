"""Sentence encoders as features, with the real MiniLM and a static model distilled from it."""

import json
import shutil

import numpy as np
import polars as pl
import pytest
from studies import make_study, run, tickets

from embedgrid import InputError, load_model
from embedgrid.features.sentences import Transformer
from embedgrid.text.documents import Documents

pytestmark = pytest.mark.slow

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DOCUMENTS = Documents(pl.Series([*tickets(20)[0], ""]), None)


def test_minilm_equals_the_library_and_is_encoded_once(monkeypatch):
    from sentence_transformers import SentenceTransformer

    encoded = Transformer(MINILM).index(DOCUMENTS)
    np.testing.assert_allclose(encoded, SentenceTransformer(MINILM).encode(DOCUMENTS.texts.to_list()), atol=1e-5)
    monkeypatch.delattr(Transformer, "run")
    assert np.array_equal(Transformer(MINILM).index(DOCUMENTS), encoded)


def test_a_stored_encoder_cannot_name_other_code():
    features = Transformer(MINILM)
    features.files_ = {"modules.json": np.frombuffer(b'[{"type": "this.s", "path": ""}]', np.uint8)}
    with pytest.raises(InputError, match=r"this\.s"):
        features.encode(DOCUMENTS)


@pytest.mark.parametrize("features", ["minilm", "model2vec"])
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
