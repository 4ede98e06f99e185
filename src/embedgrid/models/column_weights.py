"""How much each column of a table counts in a model's features."""

from collections.abc import Sequence

import numpy as np

from embedgrid.features.base import Matrix
from embedgrid.models.base import Training, class_columns

_LEAST_WEIGHT = 0.4  # Beside the best column's. One that is weak alone may still help, and a model can ignore it.
_MAX_ROWS = 10_000


def column_weights(blocks: Sequence[Matrix], training: Training) -> list[float]:
    """By how well each column's features tell the labels alone. Together, the weights have a length of 1."""
    if len(blocks) == 1:
        return [1.0]
    rows = training.sample(_MAX_ROWS)
    targets = class_columns(training.of_rows(rows)).astype(np.float32)
    skills = np.array([_skill(block[rows], targets - targets.mean(axis=0)) for block in blocks])
    weights = np.sqrt(skills / (skills.max() or 1)).clip(_LEAST_WEIGHT)
    return (weights / np.linalg.norm(weights)).tolist()


def _skill(features: Matrix, targets: np.ndarray) -> float:
    """The correlation of the targets with a nearest-centroid model's scores, each row left out of its own score."""
    centre = np.asarray(features.mean(axis=0)).ravel()
    own_share = (features**2).sum(axis=1) - 2 * (features @ centre) + centre @ centre
    scores = features @ (features.T @ targets)
    scores = scores - scores.mean(axis=0) - own_share[:, None] * targets
    return max(float((scores * targets).sum() / (np.linalg.norm(scores) * np.linalg.norm(targets) + 1e-12)), 0.0)
