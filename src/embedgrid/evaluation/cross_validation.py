"""Out-of-fold scores for one candidate or a blend, and its one fit on all training rows."""

from dataclasses import dataclass, replace
from time import perf_counter
from typing import Generic, TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (threadpoolctl limits only the libraries that are loaded)

from embedgrid.models.base import Training
from embedgrid.models.blend import Blend
from embedgrid.models.candidate import Candidate
from embedgrid.runtime.progress import progress
from embedgrid.runtime.threads import map_in_threads, one_blas_thread
from embedgrid.text.documents import Documents

Fitted = TypeVar("Fitted")

# Each running fold holds its own weighted copy of the counts, so together they may hold no more entries than this.
_MAX_ENTRIES_AT_ONCE = 1_200_000_000


@dataclass(frozen=True)
class Validated(Generic[Fitted]):
    fitted: Fitted
    scores: np.ndarray
    fit_seconds: float
    cv_seconds: float


def cross_validate(
    candidate: Candidate, documents: Documents, training: Training, folds: np.ndarray, name: str = "folds"
) -> Validated[Candidate]:
    start = perf_counter()
    training = replace(training, device=candidate.model.pick_device(training.device))
    indexing = perf_counter()
    encoded = candidate.features.index(documents)
    index_seconds = perf_counter() - indexing + candidate.features.seconds_saved
    scores = np.empty((len(folds), training.classes), np.float32)

    def fit(fold: int | None) -> tuple[Candidate, float] | None:
        if fold is None:
            begun = perf_counter()
            return candidate.fitted(encoded, training), perf_counter() - begun
        held = np.flatnonzero(folds == fold)
        scores[held] = candidate.fitted(encoded, training, np.flatnonzero(folds != fold)).log_probabilities(
            encoded, held
        )
        return None

    # The timed fit comes last, once the others have paid for imports.
    jobs = [*range(folds.max() + 1), None]
    with one_blas_thread():
        outcomes = map_in_threads(fit, jobs, most=max(1, _MAX_ENTRIES_AT_ONCE // (getattr(encoded, "nnz", 0) + 1)))
        *_, (fitted, seconds) = progress(outcomes, name, total=len(jobs), unit="fit")
    return Validated(fitted, scores, index_seconds + seconds, perf_counter() - start)


def cross_validate_blend(members: list[np.ndarray], training: Training, folds: np.ndarray) -> Validated[Blend]:
    """Score each fold with weights that were learned from the members' scores on the other folds."""
    start = perf_counter()
    scores = np.empty_like(members[0])
    with one_blas_thread():
        for fold in range(folds.max() + 1):
            held, rest = folds == fold, np.flatnonzero(folds != fold)
            blend = Blend.fit([each[rest] for each in members], training.of_rows(rest))
            scores[held] = blend.log_probabilities([each[held] for each in members])
        begun = perf_counter()
        blend = Blend.fit(members, training)
    return Validated(blend, scores, perf_counter() - begun, perf_counter() - start)
