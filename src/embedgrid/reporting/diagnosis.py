"""Where the winner goes wrong, from its out-of-fold predictions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from embedgrid.evaluation.wording import percent, points
from embedgrid.tasks.task import Task

CALIBRATION_BINS = 10
ROWS_PER_BIN = 30
WORTHWHILE_GAIN = 0.005


@dataclass(frozen=True)
class ClassScore:
    label: str
    rows: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Confusion:
    """`counts[true, predicted]` for `labels`; a last column counts predictions of the classes left out, if any."""

    labels: list[str]
    counts: np.ndarray

    @property
    def is_partial(self) -> bool:
        return self.counts.shape[1] > len(self.labels)

    @property
    def shares(self) -> np.ndarray:
        return self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)


@dataclass(frozen=True)
class ConfusedPair:
    first: str
    second: str
    first_as_second: int  # Rows labelled `first` and predicted as `second`.
    second_as_first: int


@dataclass(frozen=True)
class Calibration:
    """Stated confidence and real accuracy, in bins that hold about as many rows each."""

    confidence: np.ndarray
    accuracy: np.ndarray
    rows: np.ndarray

    @property
    def error(self) -> float:
        return float(np.average(np.abs(self.confidence - self.accuracy), weights=self.rows))

    @property
    def reading(self) -> str:
        confidence, accuracy = (np.average(values, weights=self.rows) for values in (self.confidence, self.accuracy))
        return (
            f"On average it is {percent(confidence)} sure and right {percent(accuracy)} of the time. "
            f"Bin by bin, the two differ by {points(self.error)} points."
        )


def class_scores(task: Task, labels: np.ndarray, predicted: np.ndarray) -> list[ClassScore]:
    """Weakest first."""
    right = labels[labels == predicted] if task.is_exclusive else labels & predicted
    sizes, calls, hits = (task.class_sizes(values).tolist() for values in (labels, predicted, right))
    scores = [
        ClassScore(label, size, hit / max(call, 1), hit / max(size, 1), 2 * hit / max(size + call, 1))
        for label, size, call, hit in zip(task.classes, sizes, calls, hits, strict=True)
    ]
    return sorted(scores, key=lambda score: score.f1)


def confusion(classes: Sequence[str], labels: np.ndarray, predicted: np.ndarray, limit: int) -> Confusion:
    """The confusion matrix of the `limit` classes that take part in the most mistakes."""
    is_wrong = labels != predicted
    mistakes = np.bincount(np.concatenate([labels[is_wrong], predicted[is_wrong]]), minlength=len(classes))
    shown = np.sort(np.argsort(-mistakes, kind="stable")[:limit])
    position = np.full(len(classes), len(shown))
    position[shown] = np.arange(len(shown))
    side = position.max() + 1
    counts = np.bincount(position[labels] * side + position[predicted], minlength=side * side).reshape(side, side)
    return Confusion([classes[index] for index in shown], counts[: len(shown)])


def confused_pairs(classes: Sequence[str], labels: np.ndarray, predicted: np.ndarray, limit: int) -> list[ConfusedPair]:
    """The pairs of classes with the most mistakes between them, in either direction."""
    is_wrong = labels != predicted
    cells, counts = np.unique(
        labels[is_wrong].astype(np.int64) * len(classes) + predicted[is_wrong], return_counts=True
    )
    directed = Counter({divmod(cell, len(classes)): n for cell, n in zip(cells.tolist(), counts.tolist(), strict=True)})
    # Each pair once, in its commoner direction.
    pairs = [(a, b) for a, b in directed if (directed[a, b], b) > (directed[b, a], a)]
    worst = nlargest(limit, pairs, key=lambda pair: directed[pair] + directed[pair[::-1]])
    return [ConfusedPair(classes[a], classes[b], directed[a, b], directed[b, a]) for a, b in worst]


def calibration(confidence: np.ndarray, is_right: np.ndarray) -> Calibration:
    bin_count = int(np.clip(len(confidence) // ROWS_PER_BIN, 1, CALIBRATION_BINS))
    # Cutting at values keeps equal confidences together; cutting at ranks would sort them by row, and so by label.
    edges = np.quantile(confidence, np.arange(1, bin_count) / bin_count)
    bins = np.unique(np.searchsorted(edges, confidence), return_inverse=True)[1]
    rows = np.bincount(bins)
    return Calibration(np.bincount(bins, confidence) / rows, np.bincount(bins, is_right) / rows, rows)


def learning_curve_reading(curve: Sequence[dict[str, float]], noise: float) -> str:
    """Whether more labels would help, from the slope of the curve's end. `noise` is the margin of a score."""
    start, end = curve[-3:][0], curve[-1]
    gain = end["score"] - start["score"]
    per_doubling = gain / np.log2(end["rows"] / start["rows"])
    if per_doubling >= WORTHWHILE_GAIN:
        outlook = "Yes" if gain > noise else "Perhaps, though the gain is within the noise"
    else:
        outlook = "Little" if noise <= 4 * WORTHWHILE_GAIN else "Too noisy to tell"
    return (
        f"{outlook}: from {start['rows']:,} to {end['rows']:,} rows, each doubling "
        f"{'gained' if gain >= 0 else 'lost'} {points(abs(per_doubling))} points."
    )
