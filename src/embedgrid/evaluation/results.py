"""What is known about one candidate on one data set, and the order in which results stand."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean, pstdev
from typing import TYPE_CHECKING, Any

from embedgrid.corpora.roles import Column

if TYPE_CHECKING:
    import numpy as np

    from embedgrid.tasks.task import Task

MAJORITY, BLEND = "majority", "blend"


@dataclass(frozen=True)
class Parts:
    """The file in conf/ that each part of a candidate came from."""

    tokenizer: str | None = None
    features: str | None = None
    embedding: str | None = None
    weighting: str | None = None
    model: str | None = None


@dataclass(frozen=True)
class Costs:
    fit_seconds: float
    cv_seconds: float
    predict_texts_per_second: float
    model_bytes: int


class Validation:
    """Arrays with an entry for each training row. `read` gives one of them by its name."""

    NAMES = ("labels", "folds", "groups", "predicted", "scores")

    def __init__(self, read: Callable[[str], np.ndarray]) -> None:
        self.read = read

    @property
    def labels(self) -> np.ndarray:
        return self.read("labels")

    @property
    def folds(self) -> np.ndarray:
        """The fold that scored each row, or -1 for the oldest rows of a study that goes forward in time."""
        return self.read("folds")

    @property
    def groups(self) -> np.ndarray:
        return self.read("groups")

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.read("predicted")

    @property
    def scores(self) -> np.ndarray:
        """Out-of-fold, in the task's normalised form. They are not kept: all candidates' would not fit in memory."""
        return self.read("scores")


@dataclass(frozen=True, eq=False)
class Result:
    dataset: str
    name: str
    parts: Parts
    task: Task
    metric: str  # The one that ranks this study.
    fold_scores: dict[str, list[float]]  # By metric, as are the test scores.
    test_scores: dict[str, float]
    costs: Costs
    validation: Validation
    config: dict[str, Any]
    fingerprint: str
    data_fingerprint: str
    folds_fingerprint: str
    test_rows: int | None = None
    device: str | None = None  # The one that was used; format 1 did not record it.
    columns: list[Column] = field(default_factory=lambda: [Column()])
    chosen: dict[str, Any] = field(default_factory=dict)  # The settings that were picked inside training.
    history: dict[str, list[float]] = field(default_factory=dict)
    coverage: dict[str, float] | None = None
    pca_search: dict[str, Any] | None = None
    outside_classes: list[str] = field(default_factory=list)  # What loading its model must be allowed to import.
    folder: Path | None = None  # Where it is saved, if it is.

    @property
    def cv_score(self) -> float:
        return self.cv_mean(self.metric)

    @property
    def test_score(self) -> float:
        return self.test_scores[self.metric]

    @property
    def is_majority(self) -> bool:
        return self.parts.model == MAJORITY

    def cv_mean(self, metric: str) -> float:
        return fmean(self.fold_scores[metric])

    def scores_by_name(self) -> dict[str, float]:
        """`cv_METRIC`, `cv_METRIC_std` and `test_METRIC`, for each metric."""
        scores: dict[str, float] = {}
        for metric, by_fold in self.fold_scores.items():
            scores |= {f"cv_{metric}": fmean(by_fold), f"cv_{metric}_std": pstdev(by_fold)}
            scores[f"test_{metric}"] = self.test_scores[metric]
        return scores


def ranked(results: Iterable[Result]) -> list[Result]:
    """One data set's results, best first by CV alone. Ties go by name, with the blend and the majority row last."""
    return sorted(
        results,
        key=lambda result: (-round(result.cv_score, 12), result.is_majority, result.parts.model == BLEND, result.name),
    )
