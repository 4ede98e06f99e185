"""A blend: a weighted sum of several candidates' scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embedgrid.storage.components import Stored
from embedgrid.tasks.calibration import Calibration, Calibrator
from embedgrid.tasks.task import Task, Training

# One member's certainty must not outvote all the others.
_LARGEST_SCORE = 20.0
# A member must lower the Brier score by this much, which is worth about 0.15 points of accuracy.
_LEAST_GAIN = 0.002


@dataclass(eq=False)
class Blend(Stored):
    calibration: Calibration

    def scores(self, members: Sequence[np.ndarray], task: Task) -> np.ndarray:
        return task.normalised(self.calibration.apply(_bounded(members)))


def choose_blend(members: Sequence[np.ndarray], held_out: Training) -> tuple[list[int], Blend]:
    """The members that earn their place, and their blend, from their out-of-fold scores for the rows of `held_out`."""
    calibrator = Calibrator(_bounded(members), held_out)

    def fit(kept: list[int]) -> tuple[Calibration, float]:
        calibration = calibrator.fit(kept)
        return calibration, float(calibrator.row_losses(calibration, kept)[1].mean())

    kept = list(range(len(members)))
    calibration, brier = fit(kept)
    while len(kept) > 1:
        weakest = kept[int(np.argmin(calibration.weights * calibrator.spreads[kept]))]
        fewer = [member for member in kept if member != weakest]
        smaller, smaller_brier = fit(fewer)
        if smaller_brier - brier >= _LEAST_GAIN:
            break
        kept, calibration, brier = fewer, smaller, smaller_brier
    return kept, Blend(calibration)


def _bounded(members: Sequence[np.ndarray]) -> list[np.ndarray]:
    return [scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE) for scores in members]
