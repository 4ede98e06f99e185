"""The columns that `embedgrid predict` adds, and the options that choose them."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from embedgrid.corpora.roles import Column
from embedgrid.inference.model_inputs import model_inputs
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import require_count
from embedgrid.tasks.precision_curve import CONFIDENCE_DIGITS, PrecisionCurve
from embedgrid.text.inputs import Inputs

if TYPE_CHECKING:
    from embedgrid.inference.text_model import TextModel

UNSURE, UNFAMILIAR = "unsure", "unfamiliar"

_BATCH_ROWS = 6_500  # Each row's cosines to thousands of landmarks are held at once.


@dataclass(frozen=True)
class Answerer:
    """A model with options, which are checked before any text is read. docs/predicting.md describes them."""

    model: TextModel
    precision: float | None = None
    top: int | None = None
    explain: bool = False

    def __post_init__(self) -> None:
        if self.top is not None:
            require_count("top", self.top)
        if self.precision is None:
            return
        if not isinstance(self.precision, Real) or not 0 < self.precision < 1:
            raise InputError(f"precision is {self.precision!r}; use a number between 0 and 1, such as 0.95")
        self._curve.point_for(self.precision)

    @property
    def columns(self) -> list[Column]:
        return self.model.columns

    def promise(self) -> str:
        """What to expect with this `precision`."""
        assert self.precision
        point = self._curve.point_for(self.precision)
        return (
            f"Precision {self.precision} takes a confidence of {self._curve.thresholds[point]:g}. In cross-validation, "
            f"{self._curve.answered[point]:.1%} of the {'answers' if self.model.task.is_exclusive else 'tags given'} "
            f"reached it, and {self._curve.precision[point]:.1%} of those were right."
        )

    def answers(self, X: Any) -> dict[str, list[Any]]:
        return self.answers_for(model_inputs(X, self.columns))

    def answers_for(self, inputs: Inputs) -> dict[str, list[Any]]:
        rows = len(inputs.column("text"))
        if self.precision is None or rows <= _BATCH_ROWS:
            return self._answer_batch(inputs)
        starts = range(0, rows, _BATCH_ROWS)
        batches = [self._answer_batch(inputs.take(slice(start, start + _BATCH_ROWS))) for start in starts]
        return {name: [value for batch in batches for value in batch[name]] for name in batches[0]}

    @property
    def _curve(self) -> PrecisionCurve:
        if self.model.precision_curve is None:
            raise InputError(
                "this model holds no cross-validated answers to promise a precision from, as is so of models saved by "
                "embedgrid 0.1; run its study again"
            )
        return self.model.precision_curve

    def _answer_batch(self, inputs: Inputs) -> dict[str, list[Any]]:
        model, task = self.model, self.model.task
        if self.precision is not None:
            model.keep_encodings(inputs)
        scores = model.scores(inputs)
        predicted, probabilities = model.decision.apply(scores), task.probabilities(scores)
        answered, reasons = predicted, None
        if self.precision is not None:
            answered, reasons = self._declined(inputs, predicted, probabilities, self.precision)

        columns = {
            "prediction": task.labels(answered),
            "confidence": task.confidence(probabilities, answered).round(CONFIDENCE_DIGITS),
        }
        if reasons is not None:
            columns["prediction"] = _emptied(columns["prediction"], reasons.astype(bool))
            columns["declined"] = reasons
        if self.top:
            columns |= self._likeliest(predicted, scores, self.top)
        if self.explain:
            from embedgrid.inference.driving_words import driving_words

            columns["explanation"] = np.array(driving_words(model, inputs, scores, predicted), object)
        blank = model.is_blank(inputs)
        return {name: _emptied(values, blank).tolist() for name, values in columns.items()}

    def _declined(
        self, inputs: Inputs, predicted: np.ndarray, probabilities: np.ndarray, precision: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The predictions without their unsure tags, and why each row is declined, or None."""
        model, threshold = self.model, self._curve.thresholds[self._curve.point_for(precision)]
        given = model.task.indicators(predicted)
        sure = given & (probabilities.round(CONFIDENCE_DIGITS) >= threshold)
        reasons = np.full(len(predicted), None, object)
        reasons[given.any(axis=1) & ~sure.any(axis=1)] = UNSURE
        if model.familiarity and len(predicted):
            reasons[model.familiarity.is_unfamiliar(model, inputs)] = UNFAMILIAR
        return predicted if model.task.is_exclusive else np.where(reasons.astype(bool)[:, None], given, sure), reasons

    def _likeliest(self, predicted: np.ndarray, scores: np.ndarray, count: int) -> dict[str, np.ndarray]:
        """The answer comes first even where a weight for rare classes has put it above a likelier class."""
        task, columns = self.model.task, {}
        order = np.lexsort((-scores, ~task.indicators(predicted)))[:, :count]
        probabilities = task.probabilities(np.take_along_axis(scores, order, axis=1)).round(CONFIDENCE_DIGITS)
        classes = np.array(task.typed_classes(), object)
        for place in range(order.shape[1]):
            columns[f"top_{place + 1}"] = classes[order[:, place]]
            columns[f"top_{place + 1}_probability"] = probabilities[:, place]
        return columns


def _emptied(values: np.ndarray, is_empty: np.ndarray) -> np.ndarray:
    values = values.astype(object)
    values[is_empty] = None
    return values
