"""What the estimators share: reading texts, and scikit-learn's conventions."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from embedgrid.corpora.copies import copy_groups
from embedgrid.features.base import Features
from embedgrid.models.base import Training
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import require_choice
from embedgrid.text.cleaner import Cleaner
from embedgrid.text.columns import text_column
from embedgrid.text.documents import Documents
from embedgrid.text.nltk_tokenizer import NltkTokenizer
from embedgrid.text.regex_tokenizer import RegexTokenizer
from embedgrid.text.tokenizer import Tokenizer

_TOKENIZERS: dict[str, Any] = {
    "words": RegexTokenizer,
    "regex": lambda: RegexTokenizer(punctuation=True),
    "nltk": NltkTokenizer,
    "cleaner": Cleaner,
}


class TextEstimator(BaseEstimator):
    tokenizer: str | Tokenizer

    def _training_documents(self, texts: Any) -> Documents:
        if isinstance(self.tokenizer, Tokenizer):
            self.tokenizer_ = self.tokenizer
        else:
            require_choice("tokenizer", self.tokenizer, _TOKENIZERS)
            self.tokenizer_ = _TOKENIZERS[self.tokenizer]()
        documents = Documents(text_column(texts), self.tokenizer_)
        if not len(documents):
            raise InputError("there are no texts to fit")
        return documents

    def _documents(self, texts: Any) -> Documents:
        check_is_fitted(self)
        return Documents(text_column(texts), self.tokenizer_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class Vectorizer(TransformerMixin, TextEstimator):
    def _features(self) -> Features:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        features = self._features()
        matrix = features.fit_transform(features.index(self._training_documents(X)))
        self.features_, self.n_features_out_ = features, matrix.shape[1]
        return self._finished(matrix)

    def transform(self, X: Any) -> Any:
        documents = self._documents(X)
        return self._finished(self.features_.transform(self.features_.encode(documents)))

    def _finished(self, matrix: Any) -> Any:
        return matrix


class Classifier(ClassifierMixin, TextEstimator):
    random_state: int

    def predict_log_proba(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        called = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[called]

    def _training(self, y: Any, rows: int, documents: Documents | None, **context: str) -> Training:
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        if len(y) != rows:
            raise InputError(f"there are {rows} texts but {len(y)} labels")
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise InputError("the labels hold only one class; a classifier needs two or more")
        self.classes_ = classes
        has_strings = documents is not None and not documents.texts.dtype.is_nested()
        groups = copy_groups(documents.texts) if documents and has_strings else np.arange(rows)
        return Training(labels, len(classes), groups, self.random_state or 0, **context)  # type: ignore[arg-type]
