"""Any classifier with scikit-learn's interface. It is stored with skops, which needs no pickle."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix, issparse

from embedgrid.features.base import Features, Matrix
from embedgrid.models.base import Model, Training, class_scores
from embedgrid.runtime.errors import InputError
from embedgrid.storage.allowed import Allowed, require_allowed
from embedgrid.storage.components import learned

_LEAST_PROBABILITY = 1e-4  # A forest or a neighbour vote often gives exactly 0.


@dataclass(eq=False)
class ScikitLearn(Model):
    libraries = ("scikit-learn", "skops")
    takes_many_labels = True

    name: str
    classes_: int = learned()
    seen_: np.ndarray = learned()  # The classes that it was fitted on, in the order of its columns; none for tags.
    dense_: bool = learned()
    file_: np.ndarray = learned()  # The fitted classifier in skops' format, once it has been stored.

    @classmethod
    def of(cls, classifier: Any) -> Self:
        model = cls(type(classifier).__name__)
        model.classifier = classifier
        return model

    @cached_property
    def classifier(self) -> Any:
        raise InputError(f"{self.name} was saved before it was fitted")

    def check(self, features: Features) -> None:
        """It may take any features, raw text included."""

    def fit(self, matrix: Matrix, training: Training) -> None:
        from sklearn.base import clone
        from sklearn.dummy import DummyClassifier
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.utils import get_tags

        classifier = clone(self.classifier, safe=False)
        if hasattr(classifier, "get_params"):
            unseeded = [name for name, value in classifier.get_params().items() if _is_unset_seed(name, value)]
            classifier.set_params(**dict.fromkeys(unseeded, training.seed))
        self.dense_ = _is_from_scikit_learn(classifier) and not get_tags(classifier).input_tags.sparse
        self.classes_ = training.classes
        if training.task.is_exclusive:
            self.seen_, labels = np.unique(training.labels, return_inverse=True)
        else:
            self.seen_, labels = np.arange(0), training.labels
            if not isinstance(classifier, OneVsRestClassifier):
                classifier = OneVsRestClassifier(classifier)
        weights = {} if training.weights is None else {"sample_weight": training.weights}
        if len(self.seen_) == 1 or 0 in matrix.shape:  # Few classifiers accept a fold with nothing to learn.
            classifier = DummyClassifier()
        try:
            classifier.fit(self._input(matrix), labels, **weights)
        except Exception as error:  # It is the user's code, which may raise anything.
            reason = " ".join(str(error).split())[:300]
            raise InputError(f"{self.name} could not be fitted ({reason}); check its settings and features") from error
        self.classifier = classifier

    def scores(self, matrix: Matrix) -> np.ndarray:
        if not matrix.shape[0]:
            return np.zeros((0, self.classes_))
        if not len(self.seen_):
            return self._tag_scores(self._input(matrix))
        seen = self._seen_scores(self._input(matrix))
        scores = np.repeat(seen.min(axis=1, keepdims=True), self.classes_, axis=1)
        scores[:, self.seen_] = seen
        return scores

    def before_storing(self) -> None:
        from skops.io import dumps

        self.file_ = np.frombuffer(dumps(self.classifier), np.uint8)

    def outside_classes(self) -> list[str]:
        from skops.io import get_untrusted_types

        return list(get_untrusted_types(data=self.file_.tobytes()))

    def restored(self, allow: Allowed) -> None:
        from skops.io import loads

        needed = self.outside_classes()
        require_allowed(needed, allow)
        self.classifier = loads(self.file_.tobytes(), trusted=needed)

    def _input(self, matrix: Any) -> Any:
        if not issparse(matrix):
            return matrix
        return matrix.toarray() if self.dense_ else csr_matrix(matrix)

    def _seen_scores(self, features: Any) -> np.ndarray:
        if hasattr(self.classifier, "predict_proba"):
            return np.log(np.asarray(self.classifier.predict_proba(features), float) + _LEAST_PROBABILITY)
        if hasattr(self.classifier, "decision_function"):
            margins = np.asarray(self.classifier.decision_function(features), float)
            return class_scores(margins.reshape(len(margins), -1))
        return np.eye(len(self.seen_))[np.asarray(self.classifier.predict(features), int)]

    def _tag_scores(self, features: Any) -> np.ndarray:
        if not hasattr(self.classifier, "predict_proba"):
            return np.asarray(self.classifier.decision_function(features), float)
        shares = np.asarray(self.classifier.predict_proba(features), float)
        return np.log((shares + _LEAST_PROBABILITY) / (1 - shares + _LEAST_PROBABILITY))


def _is_unset_seed(name: str, value: Any) -> bool:
    return name.rpartition("__")[2] == "random_state" and value is None


def _is_from_scikit_learn(classifier: Any) -> bool:
    """Other classes seldom declare that they take a sparse matrix, and a dense copy could fill the memory."""
    return type(classifier).__module__.startswith("sklearn.")
