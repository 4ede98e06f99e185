"""The whole comparison, as one scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from embedgrid.corpora.frames import read_frame
from embedgrid.corpora.roles import Column
from embedgrid.estimators.base import checked_labels
from embedgrid.inference.model_inputs import model_inputs
from embedgrid.study.in_memory import run_in_memory


class TextClassifier(ClassifierMixin, BaseEstimator):
    """Cross-validates the candidates of `plan` on the texts, and predicts with the best one, refitted on all of them.

    `study_` is what `embedgrid.compare` returns. As scikit-learn requires, a blank text gets a class too.
    """

    def __init__(
        self, plan: str = "auto", *, metric: str = "macro_f1", device: str = "auto", random_state: int = 42
    ) -> None:
        self.plan = plan
        self.metric = metric
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        texts = model_inputs(X, [Column()]).column("text")
        self.classes_, labels, weights = checked_labels(y, len(texts), sample_weight)
        kept = np.arange(len(texts)) if weights is None else np.flatnonzero(weights)
        rows = read_frame(
            {"text": texts[kept], "label": self.classes_[labels[kept]]}, "text", "label", multi_label=False
        )
        changes = {"metric": self.metric, "device": self.device, "seed": self.random_state or 0}
        self.study_ = run_in_memory(rows, "data", self.plan, changes, None if weights is None else weights[kept])
        self.model_ = self.study_.model
        # The model knows each label as text, and in the order of that text.
        known = dict(zip(rows.train["label"].str.strip_chars().str.normalize("NFC"), labels[kept], strict=True))
        self._class_numbers = np.array([known[label] for label in self.model_.task.classes])
        return self

    def predict(self, X: Any) -> np.ndarray:
        scores = self._scores(X)
        return self.classes_[self._class_numbers[self.model_.decision.apply(scores)]]

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = self._scores(X)
        probabilities = np.zeros((len(scores), len(self.classes_)))
        probabilities[:, self._class_numbers] = np.exp(scores)
        return probabilities

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.scores(model_inputs(X, self.model_.columns))

    def __getstate__(self) -> dict[str, Any]:
        """The study holds the training texts, which do not belong in a pickled model."""
        return {name: value for name, value in super().__getstate__().items() if name != "study_"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
