"""Out-of-fold scores and predictions for one candidate or a blend, and its one fit on all training rows.

A fold's setting, calibration, blend and decision are learned from the other folds' scores, never from its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, Generic, TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (threadpoolctl limits only the libraries that are loaded)

from embedgrid.evaluation.folds import Folds
from embedgrid.models.blend import Blend, choose_blend
from embedgrid.models.candidate import Candidate
from embedgrid.runtime.progress import progress
from embedgrid.runtime.threads import map_in_threads, one_blas_thread
from embedgrid.tasks.calibration import Calibration, Calibrator
from embedgrid.tasks.task import Decision, Training
from embedgrid.text.inputs import Inputs

Fitted = TypeVar("Fitted")

# Each running fold holds its own weighted copy of the counts, so together they may hold no more entries than this.
_MAX_ENTRIES_AT_ONCE = 1_200_000_000
# Fewer distinct texts than this can teach nothing about a setting or a calibration.
_FEWEST_GROUPS = 20


@dataclass(frozen=True)
class Validated(Generic[Fitted]):
    fitted: Fitted
    decision: Decision
    scores: np.ndarray
    predicted: np.ndarray
    fit_seconds: float
    cv_seconds: float


def cross_validate(
    candidate: Candidate, inputs: Inputs, training: Training, folds: Folds, name: str = "folds"
) -> Validated[Candidate]:
    start = perf_counter()
    candidate, encoded = candidate.indexed(inputs)
    index_seconds = perf_counter() - start + sum(column.features.seconds_saved for column in candidate.columns)
    trials = candidate.model.trials(len(training))
    raw = np.zeros((len(trials), len(training), training.classes), np.float32)

    def fit(fold: int | None, trial: int = 0) -> Any:
        if fold is None:
            begun = perf_counter()
            return replace(candidate, model=trials[trial]).fitted(encoded, training), perf_counter() - begun
        held, matrix = folds.held(fold), None
        for number, fitted in enumerate(candidate.fitted_trials(trials, encoded, training, folds.rest(fold))):
            matrix = fitted.matrix(encoded, held) if matrix is None else matrix
            raw[number, held] = fitted.model.compacted().scores(matrix)

    # With nothing to choose, the last fit need not wait for the folds. It comes last, when imports are paid for.
    jobs = [*range(len(folds)), *[None] * (len(trials) == 1)]
    entries = sum(getattr(part, "nnz", 0) for part in encoded)
    with one_blas_thread():
        outcomes = map_in_threads(fit, jobs, most=max(1, _MAX_ENTRIES_AT_ONCE // (entries + 1)))
        *_, last = progress(outcomes, name, total=len(jobs), unit="fit")
        tuner = _Tuner(raw, training, folds, candidate.model.keeps_own_calls)
        scores, predicted = _cross_fitted(tuner.scored, training, folds)
        trial, calibration, decision = tuner.tuned(folds.scored)
        fitted, seconds = last or fit(None, trial)
    fitted = replace(fitted, calibration=calibration)
    return Validated(fitted, decision, scores, predicted, index_seconds + seconds, perf_counter() - start)


def cross_validate_blend(
    scores: Sequence[np.ndarray], predicted: Sequence[np.ndarray], training: Training, folds: Folds
) -> Validated[tuple[list[int], Blend | None]]:
    """From the members' out-of-fold scores and predictions. A blend of None means that one member stands alone."""
    start, task = perf_counter(), training.task
    learnable = _learnable(training, folds)

    def tuned(rows: np.ndarray) -> tuple[list[int], Blend | None, Decision]:
        if not _is_enough(training, rows[learnable[rows]]):
            average = Blend(Calibration.average(len(scores), training.classes))
            return list(range(len(scores))), average, task.decision(training)
        rows = rows[learnable[rows]]
        rows = rows[training.of_rows(rows).sample(task.most_tuning_rows)]
        members, held_out = [each[rows] for each in scores], training.of_rows(rows)
        kept, blend = choose_blend(members, held_out)
        blended = blend.scores([members[member] for member in kept], task)
        decision = task.decision(held_out, blended)
        # The weights serve the log loss. Where that costs the metric more than its noise, the best member stands alone.
        merit = task.score(training.metric, held_out.labels, decision.apply(blended))
        merits = [task.score(training.metric, held_out.labels, each[rows]) for each in predicted]
        if max(merits) > merit + 0.25 / np.sqrt(len(rows)):
            return [int(np.argmax(merits))], None, decision
        return kept, blend if len(kept) > 1 else None, decision

    def scored(rows: np.ndarray, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kept, blend, decision = tuned(rows)
        if blend is None:
            return scores[kept[0]][held], predicted[kept[0]][held]
        blended = blend.scores([scores[member][held] for member in kept], task)
        return blended, decision.apply(blended)

    with one_blas_thread():
        kept, blend, decision = tuned(folds.scored)
        fit_seconds = perf_counter() - start
        # A blend of one is that member, and must not outrank it.
        out_of_fold = _cross_fitted(scored, training, folds) if blend else (scores[kept[0]], predicted[kept[0]])
    return Validated((kept, blend), decision, *out_of_fold, fit_seconds, perf_counter() - start)


class _Tuner:
    """Chooses among a model's trials by their calibrated log loss, and learns the calibration and the decision."""

    def __init__(self, raw: np.ndarray, training: Training, folds: Folds, keeps_own_calls: bool) -> None:
        self._raw, self._training = raw, training
        self._keeps_calls = keeps_own_calls and training.task.is_exclusive
        self._learnable = _learnable(training, folds)
        self._losses = np.zeros(raw.shape[:2])
        if len(raw) > 1 and _is_enough(training, rows := np.flatnonzero(self._learnable)):
            for losses, scores in zip(self._losses, raw, strict=True):
                calibrator = Calibrator([scores[rows]], training.of_rows(rows))
                losses[rows[calibrator.rows]] = calibrator.row_losses(calibrator.fit(), [0])[0]

    def tuned(self, rows: np.ndarray) -> tuple[int, Calibration | None, Decision]:
        task, rows = self._training.task, rows[self._learnable[rows]]
        plain = task.plain_decision() if self._keeps_calls else None
        if not _is_enough(self._training, rows):
            return len(self._raw) // 2, None, plain or task.decision(self._training)
        trial = int((self._losses[:, rows] @ self._training.row_weights()[rows]).argmin())
        rows = rows[self._training.of_rows(rows).sample(task.most_tuning_rows)]
        scores, held_out = self._raw[trial, rows], self._training.of_rows(rows)
        calibration = Calibrator([scores], held_out).fit(with_offsets=not self._keeps_calls)
        return trial, calibration, plain or task.decision(held_out, task.normalised(calibration.apply([scores])))

    def scored(self, rows: np.ndarray, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        trial, calibration, decision = self.tuned(rows)
        raw = self._raw[trial, held]
        scores = self._training.task.normalised(calibration.apply([raw]) if calibration else raw)
        return scores, decision.apply(scores)


def _cross_fitted(
    scored: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]], training: Training, folds: Folds
) -> tuple[np.ndarray, np.ndarray]:
    """`scored` learns from the out-of-fold scores of some rows, and returns the scores and predictions of others."""
    scores, predicted = np.zeros((len(training), training.classes), np.float32), np.zeros_like(training.labels)
    for fold in range(len(folds)):
        held = folds.held(fold)
        scores[held], predicted[held] = scored(folds.rest(fold), held)
    return training.task.compacted(scores), predicted


def _learnable(training: Training, folds: Folds) -> np.ndarray:
    """The rows whose class their fold's model had seen. The others would teach a calibration to doubt everything."""
    learnable = folds.of_row >= 0
    for fold in range(len(folds) * training.task.is_exclusive):
        held = folds.held(fold)
        learnable[held] = training.task.class_sizes(training.labels[folds.rest(fold)])[training.labels[held]] > 0
    return learnable


def _is_enough(training: Training, rows: np.ndarray) -> bool:
    return len(np.unique(training.groups[rows])) >= _FEWEST_GROUPS
