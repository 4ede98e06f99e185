"""The rows on which a model and the labels disagree, and those among them where the label is likely the wrong one."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from embedgrid.corpora.roles import TEXT
from embedgrid.inference.text_model import TextModel
from embedgrid.text.inputs import Inputs

_LONGEST_TEXT = 10_000
# If a tenth of the labels are wrong, any one wrong label falls on a text with a chance of 0.1 / (classes - 1). Where a
# label's probability is under four times that, a slip explains it about one time in four.
_SUSPECT_BELOW = 0.4
# Slips between similar classes are commoner than that, so a sure prediction is enough too.
_SURE_ABOVE = 0.8
# A tag is sooner forgotten than given by mistake. It counts as missing where its absence is less likely than this.
_ABSENCE_SUSPECT_BELOW = 0.1


@dataclass(frozen=True)
class Mistakes:
    """`rows` are numbers in `inputs`. The other arrays have an entry for each of them."""

    model: TextModel
    inputs: Inputs
    rows: np.ndarray
    labels: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def of(
        cls,
        model: TextModel,
        inputs: Inputs,
        labels: np.ndarray,
        scores: np.ndarray,
        predicted: np.ndarray,
        is_judged: np.ndarray,
    ) -> Self:
        """No row's scores may come from a fit that saw it."""
        rows = np.flatnonzero((labels != predicted).reshape(len(labels), -1).any(axis=1) & is_judged)
        return cls(model, inputs, rows, labels[rows], predicted[rows], model.task.probabilities(scores[rows]))

    def most_confident(self, most: int) -> list[dict[str, Any]]:
        confidence = self.model.task.confidence(self.probabilities, self.predicted)
        chosen = np.argsort(-confidence, kind="stable")[:most]
        predicted = self.model.task.labels(self.predicted[chosen])
        return self._described(chosen, predicted=predicted, confidence=confidence[chosen])

    def suspects(self, class_shares: np.ndarray, most: int) -> list[dict[str, Any]]:
        """The least likely label first."""
        judge = suspect_classes if self.model.task.is_exclusive else suspect_tags
        is_suspect, suggested, own, other = judge(self.probabilities, self.labels, self.predicted, class_shares)
        chosen = np.flatnonzero(is_suspect)
        chosen = chosen[np.argsort(own[chosen], kind="stable")[:most]]
        names = self.model.task.labels(suggested[chosen])
        return self._described(
            chosen, suggested=names, label_probability=own[chosen], suggested_probability=other[chosen]
        )

    def _described(self, chosen: np.ndarray, **figures: np.ndarray) -> list[dict[str, Any]]:
        rows = self.rows[chosen]
        texts = pl.DataFrame([self.inputs.column(each.key)[rows] for each in self.model.columns if each.role == TEXT])
        text = pl.concat_str(pl.all(), separator="\n", ignore_nulls=True).str.slice(0, _LONGEST_TEXT)
        columns = {
            "place": self.inputs.column("place")[rows].to_list(),
            "label": self.model.task.labels(self.labels[chosen]).tolist(),
            **{name: values.tolist() for name, values in figures.items()},
            "text": texts.select(text).to_series().to_list(),
        }
        return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def suspect_classes(
    probabilities: np.ndarray, labels: np.ndarray, predicted: np.ndarray, class_shares: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Whether each row is suspect, its suggested label, and the probabilities of its label and of that suggestion."""
    rows = np.arange(len(labels))
    own, other = probabilities[rows, labels], probabilities[rows, predicted]
    is_unlikely = (own < _SUSPECT_BELOW / (probabilities.shape[1] - 1)) | (other > _SURE_ABOVE)
    # A rare class is unlikely for any text. The text must make it less likely still.
    is_suspect = (predicted != labels) & is_unlikely & (own < class_shares[labels])
    return is_suspect, predicted, own, other


def suspect_tags(
    probabilities: np.ndarray, labels: np.ndarray, predicted: np.ndarray, class_shares: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The same for tags, with the probabilities of a row's most doubtful tag. Only doubtful tags are changed."""
    own = np.where(labels, probabilities, 1 - probabilities)
    if_given = np.minimum(_SUSPECT_BELOW / len(class_shares), class_shares)
    if_absent = np.minimum(_ABSENCE_SUSPECT_BELOW, 1 - class_shares)
    is_doubtful = (predicted != labels) & (own < np.where(labels, if_given, if_absent))
    lowest = np.where(is_doubtful, own, 1).min(axis=1)
    return is_doubtful.any(axis=1), labels ^ is_doubtful, lowest, 1 - lowest
