"""NBSVM, as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from embedgrid.estimators.base import Classifier, weighted_rows
from embedgrid.features.ngrams import Ngrams
from embedgrid.models.nbsvm import NbSvm
from embedgrid.runtime.settings import require_choice
from embedgrid.tasks.one_label import OneLabel, log_softmax
from embedgrid.text.tokenizer import Tokenizer


class NbSvmClassifier(Classifier):
    """An SVM on Naive Bayes-weighted features, for two or more classes, with calibrated probabilities.

    It takes texts, which it turns into binary n-grams, or a non-negative matrix, which it uses as it is. If `C` is a
    sequence, a split of the training rows chooses from it. `predict` weights the classes for `metric`.
    """

    def __init__(
        self,
        C: float | tuple[float, ...] = NbSvm.C,
        *,
        alpha: float = NbSvm.alpha,
        ngram_range: tuple[int, int] = (1, 3),
        min_df: int = 2,
        metric: str = "macro_f1",
        tokenizer: str | Tokenizer = "regex",
        random_state: int = 0,
    ) -> None:
        self.C = C
        self.alpha = alpha
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.metric = metric
        self.tokenizer = tokenizer
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        require_choice("metric", self.metric, OneLabel.metrics)
        model = NbSvm(C=self.C if isinstance(self.C, list | tuple) else (self.C,), alpha=self.alpha)
        if not _is_matrix(X):
            features = Ngrams(ngram_range=self.ngram_range, weighting="binary", min_df=self.min_df)
            self._fit_on_texts(X, y, sample_weight, features, model, metric=self.metric)
            return self
        matrix = self._checked(X, reset=True)
        training = self._training(y, sample_weight, np.arange(matrix.shape[0]), metric=self.metric)
        if (rows := weighted_rows(training)) is not None:
            matrix, training = matrix[rows], training.of_rows(rows)
        model.fit(matrix, training)
        self.model_ = model
        return self

    def predict_log_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if isinstance(self.model_, NbSvm):
            return log_softmax(self.model_.scores(self._checked(X, reset=False)))
        return super().predict_log_proba(X)

    def _checked(self, X: Any, reset: bool) -> csr_array:
        matrix = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float32)
        check_non_negative(matrix, "NbSvmClassifier")
        return csr_array(matrix)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.two_d_array = inputs.sparse = inputs.positive_only = tags.classifier_tags.poor_score = True
        return tags


def _is_matrix(X: Any) -> bool:
    """Whether X is a table of numbers, going by its first cell, rather than texts or lists of tokens."""
    if issparse(X):
        return True
    if isinstance(X, list | tuple):
        return bool(X) and isinstance(X[0], list | tuple | np.ndarray) and any(not isinstance(v, str) for v in X[0][:1])
    is_table = len(X.shape) > 1 if hasattr(X, "shape") else hasattr(X, "__array__") and not hasattr(X, "type")
    return is_table and not any(isinstance(cell, str) for cell in np.asarray(X).flat[:1])
