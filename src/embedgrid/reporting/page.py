"""report.html: one page that needs no network and runs no script."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from embedgrid.evaluation import wording
from embedgrid.evaluation.recommendation import TOLERATED_LOSS
from embedgrid.reporting import charts, diagnosis
from embedgrid.reporting.section import Section

CONFUSION_CLASSES = 24
SKEWED_RATIO = 2


def page_html(sections: Sequence[Section], reproduce: Sequence[str]) -> str:
    templates = Environment(
        loader=PackageLoader("embedgrid.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name in ("points", "signed_points", "percent", "duration", "quantity", "file_size"):
        templates.filters[name] = getattr(wording, name)
    return templates.get_template("report.html").render(
        parts=[_part(section) for section in sections], reproduce=reproduce
    )


def _part(section: Section) -> dict[str, Any]:
    return {
        "section": section,
        "metric": wording.METRIC_NAMES[section.winner.metric],
        "position": _difference_axis(section),
        "tolerated_loss": TOLERATED_LOSS,
        "cost_bars": charts.cost_bars(section.results),
        "grids": [(grid, charts.fold_boxes(grid)) for grid in section.grids],
        "coverage": {
            (result.parts.embedding or result.parts.features, result.parts.tokenizer): result.coverage
            for result in (standing.result for standing in section.standings)
            if result.coverage
        },
        **_diagnosis(section),
        **_learning(section),
    }


def _diagnosis(section: Section) -> dict[str, Any]:
    winner = section.winner
    task, scored = winner.task, winner.validation.folds >= 0
    classes, labels, predicted = task.classes, winner.validation.labels[scored], winner.validation.predicted[scored]
    confidence = task.confidence(task.probabilities(winner.validation.scores[scored]), predicted).astype(np.float64)
    calibration = diagnosis.calibration(confidence, labels == predicted)
    sizes = np.bincount(labels)
    return {
        "rows": len(labels),
        "class_scores": diagnosis.class_scores(classes, labels, predicted),
        "confusion": diagnosis.confusion(classes, labels, predicted, CONFUSION_CLASSES),
        "calibration": calibration,
        "reliability": charts.reliability(calibration),
        "is_skewed": sizes.max() >= SKEWED_RATIO * sizes.min(),
        "tiny_classes": int((sizes < len(winner.fold_scores[winner.metric])).sum()),
        "majority_share": sizes.max() / len(labels),
    }


def _learning(section: Section) -> dict[str, Any]:
    curve = section.explanation.get("learning_curve", [])
    if len(curve) < 2:
        return {"learning_curve": None}
    score = section.standings[0].score
    return {
        "learning_curve": charts.learning_curve(curve, section.winner.metric),
        "learning_reading": diagnosis.learning_curve_reading(curve, noise=(score.high - score.low) / 2),
    }


def _difference_axis(section: Section) -> Callable[[float], float]:
    """Map a difference to a percentage of the leaderboard's bar width. Far-off candidates run off its left end."""
    differences = [standing.difference for standing in section.standings if not standing.result.is_majority]
    right = max([TOLERATED_LOSS / 2, *(difference.high for difference in differences)])
    left = min([-2 * TOLERATED_LOSS, *(difference.low for difference in differences)])
    left = max(left, -max(0.12, 3 * right))
    return lambda value: round(100 * max(value - left, 0) / (right - left), 1) if value < right else 100
