"""A blend: a weighted sum of several candidates' log-probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from embedgrid.models.base import Training, log_probabilities
from embedgrid.models.calibration import Calibration
from embedgrid.runtime.stored import Stored

# One member's certainty must not outvote all the others.
_LEAST_LOG_PROBABILITY = -20.0


@dataclass(eq=False)
class Blend(Stored):
    calibration: Calibration

    @classmethod
    def fit(cls, members: list[np.ndarray], held_out: Training) -> Self:
        """Learn from the members' out-of-fold log-probabilities for the rows of `held_out`."""
        members, sizes = _floored(members), held_out.class_sizes()
        calibration = Calibration.fit(members, held_out, sizes)
        calibration.balance(members, held_out, sizes)
        return cls(calibration)

    def log_probabilities(self, members: list[np.ndarray]) -> np.ndarray:
        return log_probabilities(self.calibration.apply(_floored(members)))


def _floored(members: list[np.ndarray]) -> list[np.ndarray]:
    return [scores.clip(_LEAST_LOG_PROBABILITY) for scores in members]
