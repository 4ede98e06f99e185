import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from studies import tickets

from embedgrid import NgramVectorizer
from embedgrid.features import ngrams
from embedgrid.text import counting, key_table

AS_SCIKIT_LEARN = {
    "tfidf": {},
    "counts": {"use_idf": False, "norm": None},
    "binary": {"use_idf": False, "norm": None, "binary": True},
}


def assert_equals_scikit_learn(train, test, weighting, **options):
    ours = NgramVectorizer(weighting=weighting, **options)
    pattern = None if options.get("analyzer") else r"\w+"
    theirs = TfidfVectorizer(token_pattern=pattern, **AS_SCIKIT_LEARN[weighting], **options)
    np.testing.assert_allclose(ours.fit_transform(train).toarray(), theirs.fit_transform(train).toarray(), atol=1e-6)
    np.testing.assert_allclose(ours.transform(test).toarray(), theirs.transform(test).toarray(), atol=1e-6)
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


@pytest.mark.parametrize("weighting", AS_SCIKIT_LEARN)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ngram_range": (1, 2), "sublinear_tf": True},
        {"ngram_range": (2, 4), "min_df": 2},
        {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 2},
    ],
)
def test_equals_scikit_learn_across_blocks(weighting, options, monkeypatch):
    monkeypatch.setattr(counting, "_BLOCK_TOKENS", 300)
    monkeypatch.setattr(key_table, "_FEW_KEYS", 200)
    monkeypatch.setattr(ngrams, "_BLOCK_ENTRIES", 1000)
    assert_equals_scikit_learn([*tickets()[0], ""], ["", *tickets(30, seed=1)[0], "unseen"], weighting, **options)


@given(*[st.lists(st.text("ab c", max_size=15), min_size=1, max_size=6)] * 2)
@settings(derandomize=True, deadline=None)
def test_equals_scikit_learn_on_random_texts(train, test):
    assert_equals_scikit_learn([*train, "a"], test, "tfidf", ngram_range=(1, 3))


def test_worked_example():
    lemmas = ["this is a book".split(), "these are pen and my pen is here".split()]
    counts = NgramVectorizer(weighting="counts").fit(lemmas)
    assert list(counts.get_feature_names_out()) == "a and are book here is my pen these this".split()
    assert counts.transform(lemmas).toarray().tolist() == [
        [1, 0, 0, 1, 0, 1, 0, 0, 0, 1],
        [0, 1, 1, 0, 1, 1, 1, 2, 1, 0],
    ]
    a, b = 0.534046, 0.324336
    published = [[a, 0, 0, a, 0, 0.379978, 0, 0, 0, a], [0, b, b, 0, b, 0.230768, b, 0.648673, b, 0]]
    np.testing.assert_allclose(NgramVectorizer().fit_transform(lemmas).toarray(), published, atol=5.5e-7)


def test_max_features_keeps_the_terms_in_most_texts():
    vectorizer = NgramVectorizer(max_features=2).fit(["a b c c c c", "a b", "a d"])
    assert list(vectorizer.get_feature_names_out()) == ["a", "b"]
