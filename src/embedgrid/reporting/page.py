"""report.html: one page that needs no network and runs no script."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from embedgrid.evaluation import wording
from embedgrid.evaluation.recommendation import TOLERATED_LOSS
from embedgrid.reporting import charts, diagnosis
from embedgrid.reporting.descriptions import METRIC_MEANINGS, describe
from embedgrid.reporting.section import Section
from embedgrid.reporting.usage import usage
from embedgrid.tasks.precision_curve import PrecisionCurve

CONFUSION_CLASSES = 24
CONFUSED_PAIRS = 8
PRECISIONS = (0.8, 0.9, 0.95, 0.99)
SKEWED_RATIO = 2
LONGEST_WORD = 14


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
    templates.filters.update(breakable=_breakable, describe=describe, thousands="{:,}".format)
    return templates.get_template("report.html").render(
        parts=[_part(section) for section in sections], reproduce=reproduce, metric_names=wording.METRIC_NAMES
    )


def _breakable(name: object) -> Markup:
    """A name wraps between its parts. A word is broken only if it could make a table wider than the page."""
    parts = re.split(r"(?<=[+_./])", str(name))
    has_long_word = any(len(word) > LONGEST_WORD for part in parts for word in part.split())
    opening = Markup('<bdi class="long-word">' if has_long_word else "<bdi>")
    return opening + Markup("<wbr>").join(parts) + Markup("</bdi>")


def _part(section: Section) -> dict[str, Any]:
    return {
        "section": section,
        "metric": wording.METRIC_NAMES[section.winner.metric],
        "metric_meaning": METRIC_MEANINGS[section.winner.metric],
        "kind": "class" if section.winner.task.is_exclusive else "tag",
        "kinds": "classes" if section.winner.task.is_exclusive else "tags",
        "usage": usage(section),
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
        **_confidence(section),
        **_learning(section),
    }


def _diagnosis(section: Section) -> dict[str, Any]:
    winner = section.winner
    task, scored = winner.task, winner.validation.folds >= 0
    labels, predicted = winner.validation.labels[scored], winner.validation.predicted[scored]
    sizes, folds = task.class_sizes(labels), len(winner.fold_scores[winner.metric])
    has_pairs = task.is_exclusive and len(task.classes) > 2
    return {
        "rows": len(scored),
        "scored_rows": len(labels),
        "folds": folds,
        "class_scores": diagnosis.class_scores(task, labels, predicted),
        "confusion": task.is_exclusive and diagnosis.confusion(task.classes, labels, predicted, CONFUSION_CLASSES),
        "pairs": has_pairs and diagnosis.confused_pairs(task.classes, labels, predicted, CONFUSED_PAIRS),
        "is_skewed": sizes.max() >= SKEWED_RATIO * sizes.min(),
        "tiny_classes": int((sizes < folds).sum()),
        "majority_share": sizes.max() / len(labels),
    }


def _confidence(section: Section) -> dict[str, Any]:
    """With tags, each given tag is an answer, and a model may give none."""
    task, validation = section.winner.task, section.winner.validation
    labels, predicted, scored = validation.labels, validation.predicted, validation.folds >= 0
    if task.is_exclusive:
        rows = np.flatnonzero(scored)
        classes, is_right = predicted[rows], (labels == predicted)[rows]
    else:
        rows, classes = np.nonzero(predicted & scored[:, None])
        is_right = labels[rows, classes]
    if not len(rows):
        return {"calibration": None}
    confidence = task.probabilities(validation.scores[rows, classes].astype(np.float64))
    calibration = diagnosis.calibration(confidence, is_right)
    curve = PrecisionCurve.of_answers(confidence, is_right, validation.groups[rows])
    return {
        "calibration": calibration,
        "reliability": charts.reliability(calibration),
        "precision_chart": charts.precision_by_share(curve, "texts answered" if task.is_exclusive else "tags kept"),
        "promises": {
            precision: curve.answered[curve.point_for(precision)] if curve.promised.max() >= precision else None
            for precision in PRECISIONS
        },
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
