"""Which rows each fold learns from, and which it is scored on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Folds:
    """`of_row` is the fold that scores each row.

    Folds that go forward in time learn only from earlier folds. The oldest rows, in fold -1, are never scored.
    """

    of_row: np.ndarray

    def __len__(self) -> int:
        return int(self.of_row.max()) + 1

    @cached_property
    def scored(self) -> np.ndarray:
        return np.flatnonzero(self.of_row >= 0)

    @property
    def go_forward(self) -> bool:
        return len(self.scored) < len(self.of_row)

    def held(self, fold: int) -> np.ndarray:
        return np.flatnonzero(self.of_row == fold)

    def rest(self, fold: int) -> np.ndarray:
        return np.flatnonzero(self.of_row < fold if self.go_forward else self.of_row != fold)
