"""Kernel ridge regression on the classes' indicators: the head for sentence encoders."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from embedgrid.features.base import Features, Matrix
from embedgrid.models.base import Model, Training, class_columns, class_scores
from embedgrid.models.kernel import Kernel
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import positive_values, require_choice, require_count
from embedgrid.storage.components import learned

_LEAST_ALPHA = 0.01  # Below it, single precision cannot tell copies of a text apart.


@dataclass(eq=False)
class Ridge(Model):
    """Cross-validation chooses among the values of `alpha`. A fit by itself takes the middle one."""

    takes_many_labels = True

    alpha: float | Sequence[float] = (0.1, 0.3, 1.0, 3.0)
    max_landmarks: int = 3_000  # With more rows than this, time and memory grow only in proportion to them.
    class_names: bool = True  # With a sentence encoder, each class's name is one more example of it.

    kernel_: Kernel = learned()
    coefficients_: np.ndarray = learned()
    intercepts_: np.ndarray = learned()

    def __post_init__(self) -> None:
        if min(positive_values("alpha", self.alpha)) < _LEAST_ALPHA:
            raise InputError(f"alpha is {self.alpha!r}; use numbers of {_LEAST_ALPHA} or more")
        require_count("max_landmarks", self.max_landmarks)
        require_choice("class_names", self.class_names, (False, True))

    def check(self, features: Features) -> None:
        super().check(features)
        if not features.signed:
            raise InputError("model=ridge needs dense vectors; use features=minilm or features=embedding, or model=svm")

    def trials(self, rows: int) -> list[Self]:
        return [replace(self, alpha=value) for value in positive_values("alpha", self.alpha)]

    def fit(self, matrix: Matrix, training: Training) -> None:
        vars(self).update(vars(next(self.fit_trials([self], matrix, training))))

    def fit_trials(self, trials: Sequence[Self], matrix: Matrix, training: Training) -> Iterator[Self]:
        from embedgrid.models.kernel_solvers import exact_solver, hard_rows, low_rank_solver

        rows, targets, weights = self._examples(np.asarray(matrix, np.float32), training)
        kernel, intercepts = Kernel.fit(rows, targets, weights), weights @ targets / weights.sum()
        targets = targets - intercepts
        if len(rows) <= self.max_landmarks:
            kernel = kernel.with_landmarks(rows)
            solve = exact_solver(kernel, targets, weights)
        else:
            kernel = kernel.with_landmarks(hard_rows(kernel, rows, targets, weights, self.max_landmarks, training.seed))
            solve = low_rank_solver(kernel, rows, targets, weights)
        for trial in map(copy, trials):
            trial.kernel_, trial.intercepts_ = kernel, intercepts
            trial.coefficients_ = np.ascontiguousarray(solve(trial._alpha()))
            yield trial

    def scores(self, matrix: Matrix) -> np.ndarray:
        # The fit aims at 0 and 1, so a half is where a class becomes likelier than not.
        return class_scores(self.kernel_.weighted_sums(np.asarray(matrix), self.coefficients_) + self.intercepts_ - 0.5)

    def notes(self) -> dict[str, Any]:
        return {"chosen": {"alpha": self._alpha()}}

    def _alpha(self) -> float:
        values = positive_values("alpha", self.alpha)
        return values[len(values) // 2]

    def _examples(self, matrix: np.ndarray, training: Training) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows, their targets and their weights, with the classes' names after the texts."""
        from embedgrid.features.encoders import SentenceEncoder

        targets, weights = class_columns(training).astype(np.float32), training.row_weights()
        names = {number: words for number, name in enumerate(training.task.classes) if (words := _as_words(name))}
        if not (self.class_names and names and isinstance(training.features, SentenceEncoder)):
            return matrix, targets, weights
        import polars as pl

        vectors = training.features.transform(training.features.encode_cached(pl.Series(list(names.values()))))
        rows = np.tile(matrix.mean(axis=0), (len(names), 1))  # A name is average in a table's other columns.
        rows[:, : vectors.shape[1]] = vectors
        name_targets = np.eye(training.classes, dtype=np.float32)[list(names), -targets.shape[1] :]
        name_weights = np.ones(len(names), np.float32)
        return np.vstack([matrix, rows]), np.vstack([targets, name_targets]), np.concatenate([weights, name_weights])


def _as_words(name: str) -> str:
    """`lost_card` and `lostCard` as words; nothing for a name such as `3` or `B`, which means nothing by itself."""
    words = re.sub(r"[_.]|(?<=[a-z])(?=[A-Z])", " ", name).strip()
    return words if sum(map(str.isalpha, words)) > 1 else ""
