"""Weighted averages of word vectors, as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from embedgrid.estimators.base import Vectorizer
from embedgrid.features.embedding import PooledVectors
from embedgrid.features.weightings import WEIGHTINGS, Mean
from embedgrid.runtime.settings import require_choice
from embedgrid.text.tokenizer import Tokenizer
from embedgrid.vectors.loading import load_vectors


class SharesVectors:
    """`clone` would deep-copy the table, once for each fit of a search."""

    vectors: Any

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params(deep=False))  # type: ignore[attr-defined]


class EmbeddingVectorizer(SharesVectors, Vectorizer):
    """A float32 row for each text; zeros for a text with no known word.

    `vectors` is whatever `load_vectors` takes or returns. `weighting` is "mean", "tfidf", "sif", "usif", "power_mean"
    or "tfidf_per_token", or an object from `embedgrid.features.weightings` for other settings.
    """

    def __init__(self, vectors: Any, weighting: str | Mean = "mean", *, tokenizer: str | Tokenizer = "words") -> None:
        self.vectors = vectors
        self.weighting = weighting
        self.tokenizer = tokenizer

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"embeddingvectorizer{column}" for column in range(self.n_features_out_)], dtype=object)

    def _features(self) -> PooledVectors:
        if isinstance(self.weighting, Mean):
            return PooledVectors(load_vectors(self.vectors), self.weighting)
        require_choice("weighting", self.weighting, WEIGHTINGS)
        return PooledVectors(load_vectors(self.vectors), WEIGHTINGS[self.weighting]())
