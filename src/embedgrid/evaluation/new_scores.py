"""What `evaluate` found, and how it reads."""

from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

from embedgrid.evaluation.comparison import Interval
from embedgrid.evaluation.wording import METRIC_NAMES, percent, points, signed_points


class ClassScores(NamedTuple):
    rows: int
    precision: Interval  # Its value is NaN if the class was never predicted, as is the recall's if it has no rows.
    recall: Interval
    f1: float


class Declining(NamedTuple):
    answered: float  # The share of the rows.
    precision: Interval


@dataclass(frozen=True)
class ModelScores:
    name: str
    scores: dict[str, Interval]  # By metric.
    classes: dict[str, ClassScores]
    unseen_classes: list[str]
    knows_trained_rows: bool
    declining: Declining | None


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`differences` are the second model's scores minus the first's, and `metric` is the one that decides."""

    models: list[ModelScores]
    rows: int
    left_out: dict[str, int]  # By the reason: `unlabelled`, `blank` or `trained`.
    metric: str
    differences: dict[str, Interval]

    @property
    def better(self) -> str | None:
        """The name of the model that is really better, if the rows can tell."""
        if not self.differences or not self.differences[self.metric].excludes_zero:
            return None
        return self.models[self.differences[self.metric].value > 0].name

    def __repr__(self) -> str:
        parts = [self._rows_used(), self._scores(), *([self._verdict()] if self.differences else [])]
        parts += [_class_table(model) for model in self.models]
        return "\n\n".join("\n".join(map(_printable, lines)) for lines in parts)

    def _rows_used(self) -> list[str]:
        reasons = {
            "unlabelled": "have no label",
            "blank": "have no text",
            "trained": f"{'a' if self.differences else 'the'} model was trained on",
        }
        lines = [f"Scored on {self.rows:,} row(s). The ranges are 95% intervals."]
        lines += [f"  Left out: {count:,} row(s) that {reasons[why]}." for why, count in self.left_out.items() if count]
        for model in self.models:
            if not model.knows_trained_rows:
                lines.append(
                    f"  ! {model.name} does not record its training rows, as is so of models saved by embedgrid 0.1. "
                    "Any that are among these rows raise its score: remove them, or run its study again."
                )
            if model.unseen_classes:
                named = ", ".join(f"{name!r} ({model.classes[name].rows:,})" for name in model.unseen_classes)
                lines.append(f"  ! {model.name} has never seen these classes, whose rows count as mistakes: {named}")
        return lines

    def _scores(self) -> list[str]:
        rows = [["", *(METRIC_NAMES[metric] for metric in self.models[0].scores)]]
        rows += [[model.name, *map(_ranged, model.scores.values())] for model in self.models]
        if self.differences:
            rows.append(["second minus first", *map(_signed_range, self.differences.values())])
        return _table(rows) + [
            f"Declining, {model.name} answers {percent(declining.answered)} of the rows, "
            f"with a precision of {_ranged(declining.precision)}."
            for model in self.models
            if (declining := model.declining)
        ]

    def _verdict(self) -> list[str]:
        difference, metric = self.differences[self.metric], METRIC_NAMES[self.metric]
        if self.better is None:
            return [f"These rows cannot tell the models apart: {metric} differs by {_signed_range(difference)} points."]
        low, high = sorted((abs(difference.low), abs(difference.high)))
        return [
            f"{self.better} is better, by {_ranged(Interval(abs(difference.value), low, high))} points of {metric}."
        ]


def _class_table(model: ModelScores) -> list[str]:
    worst_first = sorted(model.classes.items(), key=lambda item: item[1].f1)
    rows = [
        [name, f"{each.rows:,}", _ranged(each.precision), _ranged(each.recall), points(each.f1)]
        for name, each in worst_first
    ]
    return [f"{model.name}, by class, worst first:", *_table([["class", "rows", "precision", "recall", "F1"], *rows])]


def _ranged(interval: Interval) -> str:
    if isnan(interval.value):
        return "-"
    return f"{points(interval.value)} ({points(interval.low)} to {points(interval.high)})"


def _signed_range(interval: Interval) -> str:
    return f"{signed_points(interval.value)} ({signed_points(interval.low)} to {signed_points(interval.high)})"


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]


def _printable(line: str) -> str:
    """A label must not send commands to the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
