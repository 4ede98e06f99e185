"""The base of the linear models, which choose their regularisation and calibration inside their training rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from embedgrid.corpora.splits import assign_folds
from embedgrid.features.base import Matrix
from embedgrid.models.base import Model, Training, class_scores
from embedgrid.models.calibration import Calibration
from embedgrid.runtime.settings import positive_values
from embedgrid.runtime.stored import Stored, learned

_INNER_FOLDS = 5
_ENOUGH_HELD_OUT = 1_000  # Inner folds are used in turn until they have scored this many rows.
_MAX_TUNING_ROWS = 60_000


@dataclass(eq=False)
class Plane(Stored):
    """Scores that are linear in the features. With two classes, one column may stand for both."""

    coefficients: np.ndarray
    intercepts: np.ndarray

    def margins(self, matrix: Matrix) -> np.ndarray:
        # Double precision keeps BLAS's batch-dependent rounding far below anything that could change a label.
        return (matrix.astype(np.float64) if isinstance(matrix, np.ndarray) else matrix) @ self.coefficients

    def scores(self, matrix: Matrix) -> np.ndarray:
        return class_scores(self.margins(matrix) + self.intercepts)


@dataclass(eq=False)
class Linear(Model):
    """A subclass names its regularisation setting, which is a number or a list to choose from, and writes `path`."""

    setting: ClassVar[str] = "C"

    plane_: Plane = learned()
    calibration_: Calibration = learned()
    chosen_: dict[str, float] = learned()

    def __post_init__(self) -> None:
        self.values()

    def values(self) -> list[float]:
        return positive_values(self.setting, getattr(self, self.setting))

    def path(self, matrix: Matrix, training: Training, values: list[float], final: bool) -> Iterator[Plane]:
        """A fit for each value in turn. Unless `final`, a rough one will do."""
        raise NotImplementedError

    def fit(self, matrix: Matrix, training: Training) -> None:
        values = self.values()
        self.chosen_ = {self.setting: values[len(values) // 2]}
        self.calibration_ = Calibration(np.ones(1), np.zeros(training.classes))
        if self.is_tuned() and (splits := _inner_splits(training)):
            self._tune(matrix, training, splits)
        self.plane_ = next(self.path(matrix, training, [self.chosen_[self.setting]], final=True))

    def is_tuned(self) -> bool:
        return True

    def scores(self, matrix: Matrix) -> np.ndarray:
        return self.calibration_.apply([self.plane_.scores(matrix)])

    def notes(self) -> dict[str, Any]:
        return {"chosen": self.chosen_}

    def _tune(self, matrix: Matrix, training: Training, splits: list[tuple[np.ndarray, np.ndarray]]) -> None:
        values, sizes = self.values(), training.class_sizes()
        held_out = training.of_rows(np.concatenate([held for _, held in splits]))
        paths = [
            (self.path(matrix[rest], training.of_rows(rest), values, False), matrix[held]) for rest, held in splits
        ]
        best: tuple[float, np.ndarray, Calibration] | None = None
        for value in values:
            scores = np.vstack([next(path).scores(held) for path, held in paths])
            calibration = Calibration.fit([scores], held_out, sizes)
            if best and calibration.loss >= best[2].loss:
                break
            best = value, scores, calibration
        assert best is not None
        value, scores, self.calibration_ = best
        self.chosen_ = {self.setting: value, "class_balance": self.calibration_.balance([scores], held_out, sizes)}


def _inner_splits(training: Training) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pairs of rows to fit and rows to score; none if there is too little to learn anything from them."""
    if len(np.unique(training.groups)) < 4 * _INNER_FOLDS:
        return []
    folds = assign_folds(training.labels, training.groups, _INNER_FOLDS, training.seed)
    rows = np.sort(np.random.default_rng(training.seed).permutation(len(folds))[:_MAX_TUNING_ROWS])
    folds = folds[rows]
    # A class that the fitted rows lack cannot be called, and would only teach the calibration to doubt everything.
    splits = []
    for fold in range(min(_INNER_FOLDS, -(-_ENOUGH_HELD_OUT * _INNER_FOLDS // len(rows)))):
        rest, held = rows[folds != fold], rows[folds == fold]
        splits.append((rest, held[np.isin(training.labels[held], training.labels[rest])]))
    return splits if sum(len(held) for _, held in splits) >= 4 * _INNER_FOLDS else []
