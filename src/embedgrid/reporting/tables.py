"""The report's figures for programs: spreadsheets, `dvc metrics` and `dvc plots`."""

from collections.abc import Sequence
from typing import Any

from embedgrid.corpora.formats.writing import csv_header, csv_rows
from embedgrid.evaluation.comparison import Standing
from embedgrid.models.metrics import METRICS
from embedgrid.reporting.section import Section


def leaderboard_csv(sections: Sequence[Section]) -> bytes:
    return _csv([_leaderboard_row(section, standing) for section in sections for standing in section.standings])


def fold_scores_csv(sections: Sequence[Section]) -> bytes:
    return _csv(
        [
            {"dataset": section.heading, "candidate": standing.result.name, "fold": fold, "score": score}
            for section in sections
            for standing in section.standings
            for fold, score in enumerate(standing.result.fold_scores, start=1)
        ]
    )


def headline_metrics(sections: Sequence[Section]) -> dict[str, dict[str, Any]]:
    """Few figures, as DVC prints each as a column; no timings, so that equal studies show no difference."""
    return {section.heading: _headline(section) for section in sections}


def _headline(section: Section) -> dict[str, Any]:
    winner = section.winner
    keys = (f"cv_{winner.metric}", f"test_{winner.metric}", "test_accuracy")
    headline = {"winner": winner.name} | {key: round(winner.fields[key], 5) for key in keys}
    # Tuning a grid's model seldom changes the winner, and would otherwise leave no trace here.
    return headline | {f"grid_best_{grid.model}": round(grid.best.cv_score, 5) for grid in section.grids}


def _leaderboard_row(section: Section, standing: Standing) -> dict[str, Any]:
    fields = standing.result.fields
    row = {"dataset": fields["dataset"], "rank": standing.rank}
    row |= {
        key: fields[key] for key in ("candidate", "tokenizer", "features", "embedding", "weighting", "model", "metric")
    }
    row["recommended"] = standing is section.recommendation.choice
    for metric in METRICS:
        row |= {key: fields[key] for key in (f"cv_{metric}", f"cv_{metric}_std", f"test_{metric}")}
    row |= {key: fields[key] for key in ("fit_seconds", "cv_seconds", "predict_texts_per_second", "model_bytes")}
    for metric in METRICS:
        score, difference = standing.scores[metric], standing.differences[metric]
        row |= {f"cv_{metric}_low": score.low, f"cv_{metric}_high": score.high, f"diff_{metric}": difference.value}
        row |= {f"diff_{metric}_low": difference.low, f"diff_{metric}_high": difference.high}
    coverage = fields["coverage"] or {}
    row |= {"token_coverage": coverage.get("tokens"), "word_coverage": coverage.get("words")}
    return row | {key: fields[key] for key in ("fingerprint", "folds_fingerprint")}


def _csv(rows: list[dict[str, Any]]) -> bytes:
    columns = list(rows[0])
    rounded = [{key: round(cell, 6) if isinstance(cell, float) else cell for key, cell in row.items()} for row in rows]
    return csv_header(columns, ",") + csv_rows(rounded, columns, ",")
