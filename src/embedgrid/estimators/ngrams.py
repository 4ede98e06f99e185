"""Counts and TF-IDF of n-grams, as a scikit-learn transformer."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn.utils.validation import check_is_fitted

from embedgrid.estimators.base import Vectorizer
from embedgrid.features.ngrams import Ngrams
from embedgrid.text.tokenizer import Tokenizer


class NgramVectorizer(Vectorizer):
    """A float32 CSR matrix with columns in alphabetical order: for the same tokens, scikit-learn's matrix.

    `weighting` is "tfidf", "counts" or "binary"; `analyzer` is "word" or "char_wb". `max_features` keeps the terms
    that occur in most texts.
    """

    features_: Ngrams

    def __init__(
        self,
        ngram_range: tuple[int, int] = (1, 1),
        weighting: str = "tfidf",
        *,
        analyzer: str = "word",
        sublinear_tf: bool = False,
        min_df: int = 1,
        max_features: int | None = None,
        tokenizer: str | Tokenizer = "words",
    ) -> None:
        self.ngram_range = ngram_range
        self.weighting = weighting
        self.analyzer = analyzer
        self.sublinear_tf = sublinear_tf
        self.min_df = min_df
        self.max_features = max_features
        self.tokenizer = tokenizer

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.features_.names(), dtype=object)

    def _features(self) -> Ngrams:
        settings = self.get_params(deep=False)
        del settings["tokenizer"]
        return Ngrams(**settings, alphabetical=True)

    def _finished(self, matrix: csr_array) -> csr_matrix:
        return csr_matrix(matrix)
