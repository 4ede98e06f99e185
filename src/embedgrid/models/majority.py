"""The guess that any useful model must beat."""

from dataclasses import dataclass

import numpy as np

from embedgrid.features.base import Matrix
from embedgrid.models.base import Model, Training, log_priors
from embedgrid.runtime.stored import learned


@dataclass(eq=False)
class Majority(Model):
    log_priors_: np.ndarray = learned()

    def fit(self, matrix: Matrix, training: Training) -> None:
        self.log_priors_ = log_priors(training.class_sizes())

    def scores(self, matrix: Matrix) -> np.ndarray:
        return np.tile(self.log_priors_, (matrix.shape[0], 1))
