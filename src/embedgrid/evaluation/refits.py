"""A finished model fitted again on less, with its settings, calibration, blend and decision left as they are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from embedgrid.corpora.roles import TEXT, Column
from embedgrid.inference.text_model import TextModel
from embedgrid.models.candidate import Candidate
from embedgrid.runtime.progress import progress
from embedgrid.runtime.threads import map_in_threads, one_blas_thread
from embedgrid.tasks.task import Training
from embedgrid.text.inputs import Inputs


class Refit(NamedTuple):
    learned: np.ndarray  # Row numbers.
    held: np.ndarray
    without: Column | None = None


def refitted_predictions(
    model: TextModel, inputs: Inputs, training: Training, refits: Sequence[Refit], title: str
) -> list[np.ndarray]:
    """For each refit, the predictions for its held rows."""
    rows = np.unique(np.concatenate([part for refit in refits for part in (refit.learned, refit.held)]))
    refits = [Refit(rows.searchsorted(each.learned), rows.searchsorted(each.held), each.without) for each in refits]
    inputs, training = inputs.take(rows), training.of_rows(rows)
    empty = Inputs.of({column.key: emptied(inputs, column, len(rows)) for column in model.columns})
    left_out = {refit.without.key for refit in refits if refit.without}

    def scores_of(member: Candidate) -> list[np.ndarray]:
        candidate, encoded = member.indexed(inputs)
        blanks = {
            each.key: each.features.encode(each.read(empty)) for each in candidate.columns if each.key in left_out
        }

        def scores(refit: Refit) -> np.ndarray:
            parts = [
                blanks[column.key] if refit.without and column.key == refit.without.key else part
                for column, part in zip(candidate.columns, encoded, strict=True)
            ]
            return candidate.fitted(parts, training, refit.learned).scores(parts, training.task, refit.held)

        with one_blas_thread():
            return list(progress(map_in_threads(scores, refits), title, total=len(refits)))

    by_refit = zip(*map(scores_of, model.members), strict=True)
    return [model.decision.apply(model.combined(list(by_member))) for by_member in by_refit]


def emptied(inputs: Inputs, column: Column, rows: int) -> pl.Series:
    missing = inputs.column(column.key).clear(rows)
    return missing.fill_null("") if column.role == TEXT else missing
