"""Where the marks of the page's charts go, in percent of their box. The text keeps its size at any width."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log

import numpy as np

from embedgrid.evaluation.results import Result
from embedgrid.evaluation.wording import METRIC_NAMES
from embedgrid.reporting.diagnosis import Calibration
from embedgrid.reporting.grid import Grid
from embedgrid.tasks.precision_curve import PrecisionCurve

_MOST_TICKS = 5
_MOST_MARKS = 20
_TICK_STEPS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25)


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: dict[float, str]
    is_logarithmic: bool = False

    @classmethod
    def of_shares(cls, title: str, shares: Sequence[float]) -> "Axis":
        """From one round percentage to another, two points apart at least."""
        low, high = min(shares), min(max(*shares, min(shares) + 0.02), 1)
        low = min(low, high - 0.02)
        step = next(step for step in _TICK_STEPS if high - low <= step * (_MOST_TICKS - 1))
        ticks = [number * step for number in range(floor(low / step + 1e-6), ceil(high / step - 1e-6) + 1)]
        return cls(title, ticks[0], ticks[-1], {tick: f"{round(100 * tick, 1):g}" for tick in ticks})

    def position(self, value: float) -> float:
        if self.is_logarithmic:
            return round(100 * log(value / self.low) / log(self.high / self.low), 2)
        return round(100 * (value - self.low) / (self.high - self.low), 2)


@dataclass(frozen=True)
class LineChart:
    x: Axis
    y: Axis
    points: list[tuple[float, float]]
    has_diagonal: bool = False

    @property
    def positions(self) -> list[tuple[float, float]]:
        """From the left and from the top."""
        return [(self.x.position(x), round(100 - self.y.position(y), 2)) for x, y in self.points]


def reliability(calibration: Calibration) -> LineChart:
    shares = [*calibration.confidence, *calibration.accuracy, 0.9, 1]
    return LineChart(
        Axis.of_shares("confidence, % (dashed: perfectly calibrated)", shares),
        Axis.of_shares("predictions that were right, %", shares),
        list(zip(calibration.confidence, calibration.accuracy, strict=True)),
        has_diagonal=True,
    )


def precision_by_share(curve: PrecisionCurve, answers: str) -> LineChart:
    shown = np.unique(curve.answered.searchsorted(np.linspace(0, 1, _MOST_MARKS + 1)[1:] - 1e-9))
    return LineChart(
        Axis.of_shares(f"{answers}, % (surest first)", [0, 1]),
        Axis.of_shares("precision, %", [*curve.precision[shown], 1]),
        list(zip(curve.answered[shown], curve.precision[shown], strict=True)),
    )


def learning_curve(curve: Sequence[dict[str, float]], metric: str) -> LineChart:
    rows, scores = [point["rows"] for point in curve], [point["score"] for point in curve]
    return LineChart(
        Axis("training rows", rows[0], rows[-1], {size: f"{size:,}" for size in rows}, is_logarithmic=True),
        Axis.of_shares(f"{METRIC_NAMES[metric]}, %", scores),
        list(zip(rows, scores, strict=True)),
    )


def cost_bars(results: Sequence[Result]) -> dict[str, list[float]]:
    """For each model, its time to fit, its time to label a text and its size, as shares of the largest."""
    models = [result for result in results if not result.is_majority]
    if not models:
        return {}
    costs = np.array(
        [(each.costs.fit_seconds, 1 / each.costs.predict_texts_per_second, each.costs.model_bytes) for each in models]
    )
    lengths = (100 * costs / costs.max(axis=0, initial=1e-9)).clip(min=1).round(1)
    return {result.name: row.tolist() for result, row in zip(models, lengths, strict=True)}


def fold_boxes(grid: Grid) -> dict[tuple[str, str], list[float]]:
    """For each cell, where its lowest fold score, its quartiles and its highest lie."""
    scores = {cell: result.fold_scores[result.metric] for cell, result in sorted(grid.cells.items())}
    axis = Axis.of_shares("", [score for by_fold in scores.values() for score in by_fold])
    return {
        cell: [axis.position(score) for score in np.quantile(by_fold, [0, 0.25, 0.5, 0.75, 1])]
        for cell, by_fold in scores.items()
    }
