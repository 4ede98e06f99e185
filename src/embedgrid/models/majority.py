"""The guess that any useful model must beat."""

from dataclasses import dataclass

import numpy as np

from embedgrid.features.base import Matrix
from embedgrid.models.base import Model, Training
from embedgrid.storage.components import learned


@dataclass(eq=False)
class Majority(Model):
    takes_many_labels = True

    log_priors_: np.ndarray = learned()

    @property
    def keeps_own_calls(self) -> bool:
        return True

    def fit(self, matrix: Matrix, training: Training) -> None:
        self.log_priors_ = training.task.prior_scores(training)

    def scores(self, matrix: Matrix) -> np.ndarray:
        return np.tile(self.log_priors_, (matrix.shape[0], 1))
