import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from gensim.models import KeyedVectors
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from studies import tickets

from embedgrid import CbowClassifier, EmbeddingVectorizer, InputError, NbSvmClassifier, NgramVectorizer, load_vectors

TEXTS, LABELS = tickets()
KEYED = KeyedVectors(32)
WORDS = sorted({word for text in TEXTS for word in text.split()})
KEYED.add_vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 32)))
ESTIMATORS = [
    NgramVectorizer((1, 2)),
    EmbeddingVectorizer(KEYED, "sif"),
    NbSvmClassifier(),
    CbowClassifier(min_steps=20),
]


def output(estimator, texts):
    result = getattr(estimator, "predict_proba", None) or estimator.transform
    return result(texts).toarray() if isinstance(estimator, NgramVectorizer) else result(texts)


UNEQUAL = dict.fromkeys(
    [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")],
    "a repeated row can fall on both sides of the split that calibrates; test_linear.py checks the fit itself",
)


@estimator_checks.parametrize_with_checks([NbSvmClassifier()], expected_failed_checks=lambda _: UNEQUAL)
def test_nbsvm_passes_scikit_learns_checks_on_matrices(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [NgramVectorizer(), EmbeddingVectorizer("vectors.txt"), CbowClassifier()])
@pytest.mark.parametrize(
    "check",
    ["estimator_cloneable", "estimator_repr", "no_attributes_set_in_init", "get_params_invariance", "set_params"],
)
def test_the_checks_that_need_no_numeric_input(estimator, check):
    getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: type(each).__name__)
def test_any_container_gives_the_same_answer(estimator):
    with pytest.raises(NotFittedError):
        output(clone(estimator), TEXTS)
    fitted = clone(estimator).fit(TEXTS, LABELS)
    expected, split = output(fitted, TEXTS), [text.split() for text in TEXTS]
    for texts in (pd.Series(TEXTS, index=range(7, 247)), pl.Series(TEXTS), pa.array(TEXTS), np.array(TEXTS), split):
        np.testing.assert_array_equal(output(clone(estimator).fit(texts, LABELS), texts), expected)
    np.testing.assert_array_equal(output(pickle.loads(pickle.dumps(fitted)), TEXTS), expected)
    assert len(output(fitted, [])) == 0


def test_a_parallel_search_shares_the_table(tmp_path):
    KEYED.save_word2vec_format(str(tmp_path / "vectors.txt"))
    vectorizer = EmbeddingVectorizer(load_vectors(tmp_path / "vectors.txt")).fit(TEXTS)
    assert clone(vectorizer).vectors is vectorizer.vectors
    assert clone(ESTIMATORS[1]).vectors is KEYED
    assert len(pickle.dumps(clone(vectorizer))) < 1000
    grid = {"embeddingvectorizer__weighting": ["mean", "sif"]}
    search = GridSearchCV(make_pipeline(vectorizer, LogisticRegression()), grid, n_jobs=2, cv=2).fit(TEXTS, LABELS)
    assert search.best_score_ > 0.5


def test_pandas_output_has_the_feature_names():
    vectorizer = EmbeddingVectorizer(KEYED, "power_mean").set_output(transform="pandas")
    assert list(vectorizer.fit_transform(TEXTS).columns) == [f"embeddingvectorizer{column}" for column in range(96)]


def test_nbsvm_follows_a_vectorizer_and_keeps_the_labels_type():
    numbers = [len(label) for label in LABELS]
    pipeline = make_pipeline(NgramVectorizer(weighting="binary"), NbSvmClassifier()).fit(TEXTS, numbers)
    assert pipeline.predict(["refund invoice tax", "parcel courier late"]).tolist() == [len("billing"), len("shipping")]


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (NgramVectorizer(weighting="tf-idf"), "counts, binary, tfidf"),
        (NgramVectorizer((2, 1)), "shortest, longest"),
        (EmbeddingVectorizer(KEYED, "max"), "use one of: mean"),
        (NbSvmClassifier(C=0), "above 0"),
        (CbowClassifier(start="frozen"), "needs word vectors"),
    ],
)
def test_bad_settings_say_what_to_change(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(TEXTS, LABELS)


def test_importing_loads_no_heavy_tool():
    script = "import sys; from embedgrid import *; print(*{'dvc', 'hydra', 'mlflow', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
