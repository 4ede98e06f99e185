"""Each weighting against its formula, written as a plain loop."""

from collections import Counter

import numpy as np
import pytest
from studies import tickets

from embedgrid import EmbeddingVectorizer
from embedgrid.features.weightings import WEIGHTINGS, Tfidf
from embedgrid.vectors.table import WordVectors

TRAIN = [text.split() for text in tickets(120)[0]] + [[]]
TEST = [text.split() for text in tickets(20, seed=1)[0]] + [[], ["no-vector"]]
WORDS = [word for number, word in enumerate(sorted({w for text in TRAIN + TEST[:-1] for w in text})) if number % 5]
TABLE = dict(zip(WORDS, np.random.default_rng(0).normal(0.3, size=(len(WORDS), 8)).astype("f4"), strict=True))
VECTORS = WordVectors(WORDS, np.array(list(TABLE.values())))

COUNTS = Counter(word for text in TRAIN for word in text)
IDF = {w: np.log((1 + len(TRAIN)) / (1 + sum(w in text for text in TRAIN))) + 1 for w in COUNTS}


def idf(word):
    return IDF.get(word, max(IDF.values()))


def share(word):
    return COUNTS[word] / COUNTS.total()


def usif_weight(word):
    threshold = 1 - (1 - 1 / len(COUNTS)) ** (COUNTS.total() / len(TRAIN))
    common = np.mean([share(each) > threshold for each in COUNTS]) or 1 / len(COUNTS)
    a = (1 - common) / (common * len(COUNTS) / 2)
    return a / (a / 2 + share(word))


def pooled(weighting, text):
    known = [word for word in text if word in TABLE]
    if not known:
        return np.zeros(24 if weighting == "power_mean" else 8)
    vectors = np.array([TABLE[word] for word in known])
    if weighting == "power_mean":
        return np.concatenate([vectors.mean(0), vectors.min(0), vectors.max(0)])
    weight = {
        "mean": lambda word: 1,
        "tfidf": idf,
        "tfidf_per_token": lambda word: text.count(word) / len(text) * idf(word),
        "sif": lambda word: 1e-3 / (1e-3 + share(word)),
        "usif": usif_weight,
    }[weighting]
    weights = np.array([weight(word) for word in known])
    return weights @ vectors / (weights.sum() if weighting == "tfidf" else len(known))


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_equals_the_formula(weighting):
    train, test = (np.array([pooled(weighting, text) for text in texts]) for texts in (TRAIN, TEST))
    _, values, directions = np.linalg.svd(train, full_matrices=False)
    scales = {"sif": [1], "usif": values[:5] ** 2 / (values[:5] ** 2).sum()}.get(weighting, [])
    vectorizer = EmbeddingVectorizer(VECTORS, weighting)
    for ours, plain in ((vectorizer.fit_transform(TRAIN), train), (vectorizer.transform(TEST), test)):
        common = sum(scale * np.outer(plain @ u, u) for scale, u in zip(scales, directions, strict=False))
        np.testing.assert_allclose(ours, plain - common, atol=2e-5)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_a_text_gets_the_same_bits_in_any_batch(weighting):
    vectorizer = EmbeddingVectorizer(VECTORS, weighting).fit(TRAIN)
    assert np.array_equal(vectorizer.transform(TEST), np.vstack([vectorizer.transform([text]) for text in TEST]))


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("texts", [["", ""], ["zzz qqq"], [WORDS[0]]])
def test_hopeless_training_texts_give_finite_features(weighting, texts):
    assert np.isfinite(EmbeddingVectorizer(VECTORS, weighting).fit(texts).transform(TEST)).all()


def test_tfidf_without_idf_is_the_mean():
    np.testing.assert_allclose(
        EmbeddingVectorizer(VECTORS, Tfidf(idf=False)).fit_transform(TRAIN),
        [pooled("mean", t) for t in TRAIN],
        atol=1e-6,
    )
