"""What the report shows about a winner that takes its model or its texts to find."""

from typing import Any

import numpy as np

from embedgrid.evaluation.column_gains import column_gains
from embedgrid.evaluation.learning_curve import learning_curve
from embedgrid.evaluation.mistakes import Mistakes
from embedgrid.evaluation.results import Result
from embedgrid.evaluation.telling_words import telling_words
from embedgrid.inference.text_model import TextModel
from embedgrid.tasks.task import Training
from embedgrid.text.inputs import Inputs

_MISTAKES_SHOWN = 20
_MOST_SUSPECTS = 10_000
# Labelling the held-out rows once more would take longer than the rest of the report.
_MOST_HELD_OUT_ROWS = 20_000


def explain(
    model: TextModel, result: Result, inputs: Inputs, training: Training, held_out: Inputs | None = None
) -> dict[str, Any]:
    """`inputs` and `training` are the rows that `result` was cross-validated on, and `model` learned from no others.

    `held_out` holds the rest of the same file, if the test rows were taken from it.
    """
    validation, is_scored = result.validation, result.validation.folds >= 0
    shares = training.task.class_sizes(training.labels) / len(training)
    mistakes = Mistakes.of(model, inputs, training.labels, validation.scores, validation.predicted, is_scored)
    suspects, checked = mistakes.suspects(shares, _MOST_SUSPECTS), int(is_scored.sum())
    if held_out and len(held_out.column("label")) <= _MOST_HELD_OUT_ROWS:
        labels, scores = model.task.targets(held_out.column("label")), model.scores(held_out)
        labels, is_known = _in_known_classes(labels, training.classes)
        others = Mistakes.of(model, held_out, labels, scores, model.decision.apply(scores), is_known)
        suspects += others.suspects(shares, _MOST_SUSPECTS)
        checked += int(is_known.sum())
    return {
        "telling_words": telling_words(model, inputs, training),
        "mistakes": mistakes.most_confident(_MISTAKES_SHOWN),
        "suspects": sorted(suspects, key=lambda row: row["label_probability"])[:_MOST_SUSPECTS],
        "checked_rows": checked,
        "column_gains": column_gains(model, result, inputs, training),
        **learning_curve(model, result, inputs, training),
    }


def _in_known_classes(labels: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and which rows have only labels that the model has seen. It cannot judge the others."""
    if labels.ndim == 1:
        return labels, labels < classes
    return labels[:, :classes], labels[:, classes:].sum(axis=1) == 0
