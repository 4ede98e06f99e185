"""The base of the linear models, which can try a whole list of values for their regularisation."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from embedgrid.corpora.splits import assign_folds
from embedgrid.features.base import Matrix
from embedgrid.models.base import Model, Training
from embedgrid.models.planes import Plane
from embedgrid.runtime.settings import positive_values
from embedgrid.storage.components import learned
from embedgrid.tasks.calibration import Calibration, Calibrator

_INNER_FOLDS = 5
_ENOUGH_HELD_OUT = 1_000  # Inner folds are used in turn until they have scored this many rows.
_MAX_TUNING_ROWS = 60_000
# With more rows, one inner split in each fold costs less than trying every value in every fold.
_MAX_ROWS_FOR_TRIALS = 6_000


@dataclass(eq=False)
class Linear(Model):
    """A subclass names its regularisation setting, and writes `path`.

    The setting is a number, or a list. Given a list, `fit` chooses and calibrates on splits of its own rows.
    """

    setting: ClassVar[str] = "C"

    plane_: Plane = learned()
    calibration_: Calibration = learned()
    chosen_: dict[str, float] = learned()

    def __post_init__(self) -> None:
        self.values()

    @property
    def has_list(self) -> bool:
        return isinstance(getattr(self, self.setting), list | tuple)

    def values(self) -> list[float]:
        return positive_values(self.setting, getattr(self, self.setting))

    def path(self, matrix: Matrix, training: Training, values: list[float], final: bool) -> Iterator[Plane]:
        """A fit for each value in turn. Unless `final`, a rough one will do."""
        raise NotImplementedError

    def fit(self, matrix: Matrix, training: Training) -> None:
        values = self.values()
        value, calibration = values[len(values) // 2], Calibration.average(1, training.classes)
        if self.has_list and (splits := _inner_splits(training)):
            value, calibration = self._tuned(matrix, training, splits)
        self._keep(next(self.path(matrix, training, [value], final=True)), value, calibration)

    def trials(self, rows: int) -> list[Self]:
        if rows > _MAX_ROWS_FOR_TRIALS:
            return [self]
        settings: list[dict[str, Any]] = [{self.setting: value} for value in self.values()]
        return [replace(self, **each) for each in settings]

    def fit_trials(self, trials: Sequence[Self], matrix: Matrix, training: Training) -> Iterator[Self]:
        if len(trials) == 1:
            yield from super().fit_trials(trials, matrix, training)
            return
        values = [trial.values()[0] for trial in trials]
        for trial, value, plane in zip(
            map(copy, trials), values, self.path(matrix, training, values, True), strict=True
        ):
            trial._keep(plane, value, Calibration.average(1, training.classes))
            yield trial

    def scores(self, matrix: Matrix) -> np.ndarray:
        return self.calibration_.apply([self.plane_.scores(matrix)])

    def compacted(self) -> Self:
        compact = copy(self)
        compact.plane_ = self.plane_.compacted()
        return compact

    def notes(self) -> dict[str, Any]:
        return {"chosen": self.chosen_}

    def _keep(self, plane: Plane, value: float, calibration: Calibration) -> None:
        self.plane_, self.chosen_, self.calibration_ = plane, {self.setting: value}, calibration

    def _tuned(
        self, matrix: Matrix, training: Training, splits: list[tuple[np.ndarray, np.ndarray]]
    ) -> tuple[float, Calibration]:
        values = self.values()
        held_out = training.of_rows(np.concatenate([held for _, held in splits]))
        paths = [
            (self.path(matrix[rest], training.of_rows(rest), values, False), matrix[held]) for rest, held in splits
        ]
        tried: list[tuple[float, Calibration]] = []
        for value in values:
            scores = np.vstack([next(path).scores(held) for path, held in paths])
            calibration = Calibrator([scores], held_out).fit()
            if tried and calibration.loss >= tried[-1][1].loss:
                break
            tried.append((value, calibration))
        return tried[-1]


def _inner_splits(training: Training) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pairs of rows to fit and rows to score; none if there is too little to learn anything from them."""
    if len(np.unique(training.groups)) < 4 * _INNER_FOLDS:
        return []
    strata, rows = training.task.strata(training.labels), training.sample(_MAX_TUNING_ROWS)
    # With the outer folds' seed, the cuts would fall where theirs do.
    folds = assign_folds(strata[rows], training.groups[rows], _INNER_FOLDS, training.seed + 1)
    # A class that the fitted rows lack cannot be called, and would only teach the calibration to doubt everything.
    splits = []
    for fold in range(min(_INNER_FOLDS, -(-_ENOUGH_HELD_OUT * _INNER_FOLDS // len(rows)))):
        rest, held = rows[folds != fold], rows[folds == fold]
        splits.append((rest, held[np.isin(strata[held], strata[rest])]))
    return splits if sum(len(held) for _, held in splits) >= 4 * _INNER_FOLDS else []
