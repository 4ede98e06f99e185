"""What each column adds to a model of several: its score, less that of a refit with the column emptied."""

from dataclasses import asdict, replace
from math import ceil
from typing import Any

import numpy as np

from embedgrid.evaluation.comparison import leads_of_first
from embedgrid.evaluation.folds import Folds
from embedgrid.evaluation.refits import Refit, refitted_predictions
from embedgrid.evaluation.results import Result, Validation
from embedgrid.inference.text_model import TextModel
from embedgrid.tasks.task import Training
from embedgrid.text.inputs import Inputs

_MOST_ROWS = 5_000


def column_gains(model: TextModel, result: Result, inputs: Inputs, training: Training) -> dict[str, Any]:
    """The gains with their paired intervals, largest first, and the number of rows that they were measured on."""
    if len(model.columns) < 2:
        return {}
    rows = _sample(result.validation.folds, training.seed)
    folds = Folds(result.validation.folds[rows])
    # The whole model is refitted too, so that the column is the only difference.
    refits = [
        Refit(rows[folds.rest(fold)], rows[folds.held(fold)], without)
        for without in [None, *model.columns]
        for fold in range(len(folds))
    ]
    refitted = refitted_predictions(model, inputs, training, refits, "columns")
    scored = np.concatenate([refit.held for refit in refits[: len(folds)]])
    shared = {name: result.validation.read(name)[scored] for name in ("labels", "folds", "groups")}

    def as_result(by_fold: list[np.ndarray]) -> Result:
        pairs = zip(refits, by_fold, strict=False)
        scores = [model.task.score(result.metric, training.labels[refit.held], own) for refit, own in pairs]
        arrays = shared | {"predicted": np.concatenate(by_fold)}
        return replace(result, fold_scores={result.metric: scores}, validation=Validation(arrays.__getitem__))

    results = [[as_result(refitted[start : start + len(folds)])] for start in range(0, len(refits), len(folds))]
    gains = [
        {"name": column.name or column.key, "role": column.role, **asdict(lead)}
        for column, lead in zip(model.columns, leads_of_first(results, len(model.columns)), strict=True)
    ]
    return {"rows": len(rows), "columns": sorted(gains, key=lambda gain: -gain["value"])}


def _sample(fold_of_row: np.ndarray, seed: int) -> np.ndarray:
    """The same share of each fold."""
    random, share = np.random.default_rng(seed), min(1, _MOST_ROWS / len(fold_of_row))
    by_fold = [np.flatnonzero(fold_of_row == fold) for fold in np.unique(fold_of_row)]
    return np.sort(np.concatenate([random.permutation(rows)[: ceil(share * len(rows))] for rows in by_fold]))
