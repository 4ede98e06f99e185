"""What scikit-learn expects of a fitted classifier. Predicting must not wait for it to be imported."""

from typing import Any, NoReturn, Self

import numpy as np

from embedgrid.runtime.errors import InputError
from embedgrid.tasks.task import Task


class FittedClassifier:
    task: Task

    @property
    def classes_(self) -> np.ndarray:
        return np.array(self.task.typed_classes(), dtype=object if self.task.label_type == "string" else None)

    def predict(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def predict_log_proba(self, X: Any) -> np.ndarray:
        return np.log(self.predict_proba(X).clip(np.finfo(float).tiny))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that get their label. A model trained on a CSV file takes 3 for "3"."""
        predicted = self.predict(X)
        if len(predicted) != len(y):
            raise InputError(f"there are {len(predicted)} texts but {len(y)} labels")
        is_right = [_is_same(ours, theirs) for ours, theirs in zip(predicted, y, strict=True)]
        return float(np.average(is_right, weights=sample_weight))

    def fit(self, X: Any, y: Any = None, **options: Any) -> NoReturn:
        raise InputError("this model is fitted already; wrap it in FrozenEstimator, or train a new TextClassifier")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            "classifier",
            TargetTags(required=True),
            classifier_tags=ClassifierTags(multi_label=not self.task.is_exclusive),
            input_tags=InputTags(string=True, one_d_array=True, two_d_array=False),
        )


def _is_same(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, list):
        return set(map(str, ours)) == set(map(str, theirs))
    return bool(ours == theirs) or str(ours) == str(theirs).removesuffix(".0")
