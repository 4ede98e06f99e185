"""What the estimators share: reading texts, and scikit-learn's conventions."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, column_or_1d

from embedgrid.corpora.copies import copy_groups
from embedgrid.corpora.roles import Column
from embedgrid.features.base import Features
from embedgrid.inference.model_inputs import model_inputs
from embedgrid.inference.text_model import TextModel
from embedgrid.models.base import Model, Training
from embedgrid.models.candidate import Candidate
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import require_choice
from embedgrid.tasks.one_label import OneLabel
from embedgrid.text.cleaner import Cleaner
from embedgrid.text.columns import text_column
from embedgrid.text.documents import Documents
from embedgrid.text.inputs import Inputs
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
    """`predict_proba` is not weighted by class, so where a metric favours rare classes, `predict` is not its argmax."""

    random_state: int
    model_: Any

    def predict_log_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.scores(model_inputs(X, self.model_.columns))

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        scores = self.predict_log_proba(X)
        return self.classes_[self.decision_.apply(scores)]

    def _training(self, y: Any, sample_weight: Any, groups: np.ndarray, **context: Any) -> Training:
        self.classes_, labels, weights = checked_labels(y, len(groups), sample_weight)
        task = OneLabel([str(label) for label in self.classes_])
        training = Training(labels, task, groups, self.random_state or 0, weights=weights, **context)
        self.decision_ = task.decision(training) if "metric" in context else task.plain_decision()
        return training

    def _fit_on_texts(
        self, X: Any, y: Any, sample_weight: Any, features: Features, model: Model, **context: Any
    ) -> None:
        documents = self._training_documents(X)
        texts = documents.texts
        groups = copy_groups(texts.list.join(" ") if texts.dtype.is_nested() else texts)
        training = self._training(y, sample_weight, groups, **context)
        candidate, encoded = Candidate.on_text(self.tokenizer_, features, model).indexed(
            Inputs.of({"text": documents.texts})
        )
        fitted = candidate.fitted(encoded, training, weighted_rows(training)).compacted()
        self.model_ = TextModel(training.task, [Column()], [fitted], self.decision_)


def checked_labels(y: Any, rows: int, sample_weight: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The classes, each row's class number, and each row's weight."""
    y = column_or_1d(y, warn=True)
    check_classification_targets(y)
    if len(y) != rows:
        raise InputError(f"there are {rows} texts but {len(y)} labels")
    classes, labels = np.unique(y, return_inverse=True)
    weights = None
    if sample_weight is not None:
        weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
        if weights.shape != (rows,):
            raise InputError(f"sample_weight has shape {weights.shape}; give one weight for each of the {rows} rows")
        check_non_negative(weights, "sample_weight")
        if not weights.any():
            raise InputError("every sample weight is zero; give some rows a positive weight")
    if len(np.unique(labels if weights is None else labels[weights > 0])) < 2:
        raise InputError("the labels hold only one class; a classifier needs two or more")
    return classes, labels, weights


def weighted_rows(training: Training) -> np.ndarray | None:
    """A row of weight zero must teach nothing, not even its words. None is all rows."""
    return None if training.weights is None else np.flatnonzero(training.weights)
