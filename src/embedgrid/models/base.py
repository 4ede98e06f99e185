"""What the evaluation needs from any model."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from embedgrid.features.base import Features, Matrix
from embedgrid.runtime.errors import InputError
from embedgrid.storage.allowed import class_path
from embedgrid.storage.components import Stored
from embedgrid.storage.ids import ID_BY_CLASS
from embedgrid.tasks.task import Training


@dataclass(eq=False)
class Model(Stored):
    """`fit` must rebind what it learns rather than change it in place: folds work on shallow copies."""

    libraries: ClassVar[tuple[str, ...]] = ()  # Those that it trains with, beyond NumPy and SciPy.
    uses_device: ClassVar[bool] = False
    takes_many_labels: ClassVar[bool] = False
    takes_many_columns: ClassVar[bool] = True

    @property
    def keeps_own_calls(self) -> bool:
        """Whether the class with the highest score is the answer, with no class offsets or weights added."""
        return False

    def check(self, features: Features) -> None:
        """Raise InputError if this model cannot learn from such features."""
        if not features.is_numeric:
            raise InputError("features=text is for a scikit-learn pipeline that reads text; use features=tfidf")

    def pick_device(self, wanted: str) -> str:
        return "cpu"

    def fit(self, matrix: Matrix, training: Training) -> None:
        raise NotImplementedError

    def scores(self, matrix: Matrix) -> np.ndarray:
        """A row for each text and a column for each class, on any scale: cross-validation calibrates them."""
        raise NotImplementedError

    def trials(self, rows: int) -> list[Self]:
        """This model with each of the settings that cross-validation on so many rows should choose from."""
        return [self]

    def fit_trials(self, trials: Sequence[Self], matrix: Matrix, training: Training) -> Iterator[Self]:
        """A fitted copy of each trial in turn."""
        for trial in map(copy, trials):
            trial.fit(matrix, training)
            yield trial

    def compacted(self) -> Self:
        """The fitted model with its weights as they are stored, perhaps in fewer bits."""
        return self

    def outside_classes(self) -> list[str]:
        """The classes from outside the package that loading this model imports."""
        path = class_path(type(self))
        return [] if path in ID_BY_CLASS else [path]

    def notes(self) -> dict[str, Any]:
        """For the result: `chosen` settings, a `history` by epoch, or a `pca_search`."""
        return {}


def class_columns(training: Training) -> np.ndarray:
    """Whether each row is in each class. Two classes that exclude each other need only the second's column."""
    inside = training.task.indicators(training.labels)
    return inside[:, 1:] if training.task.is_exclusive and training.classes == 2 else inside


def class_scores(margins: np.ndarray) -> np.ndarray:
    """A column for each class, from margins in the columns of `class_columns`."""
    return margins * [-0.5, 0.5] if margins.shape[1] == 1 else margins
