"""The report's figures for programs: spreadsheets, `dvc metrics` and `dvc plots`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from embedgrid.corpora.formats.writing import csv_header, csv_rows
from embedgrid.evaluation.comparison import Standing
from embedgrid.reporting.section import Section

SUSPECT_COLUMNS = [
    *("dataset", "place_name", "place", "label", "suggested"),
    *("label_probability", "suggested_probability", "text"),
]


def leaderboard_csv(sections: Sequence[Section]) -> bytes:
    return _csv(leaderboard_rows(sections))


def leaderboard_rows(sections: Sequence[Section]) -> list[dict[str, Any]]:
    return [_leaderboard_row(section, standing) for section in sections for standing in section.standings]


def suspect_labels_csv(sections: Sequence[Section]) -> bytes:
    rows = [
        {key: "|".join(map(str, cell)) if isinstance(cell, list) else cell for key, cell in row.items()}
        for row in suspect_rows(sections)
    ]
    return _csv(rows, SUSPECT_COLUMNS)


def suspect_rows(sections: Sequence[Section]) -> list[dict[str, Any]]:
    return [
        {"dataset": section.heading, "place_name": section.place_name, **suspect}
        for section in sections
        for suspect in section.suspects
    ]


def fold_scores_csv(sections: Sequence[Section]) -> bytes:
    return _csv(
        [
            {"dataset": section.heading, "candidate": standing.result.name, "fold": fold, "score": score}
            for section in sections
            for standing in section.standings
            for fold, score in enumerate(standing.result.fold_scores[standing.result.metric], start=1)
        ]
    )


def headline_metrics(sections: Sequence[Section], variants: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Few figures, as DVC prints each as a column; no timings, so that equal studies show no difference."""
    return {section.heading: _headline(section, variants) for section in sections}


def _headline(section: Section, variants: Sequence[str]) -> dict[str, Any]:
    winner = section.winner
    keys = (f"cv_{winner.metric}", f"test_{winner.metric}", "test_accuracy", "test_micro_f1")
    scores = {key: winner.scores_by_name()[key] for key in keys if key in winner.scores_by_name()}
    # Tuning a grid's model or a variant seldom changes the winner, and would otherwise leave no trace here.
    scores |= {f"grid_best_{grid.model}": grid.best.cv_score for grid in section.grids}
    scores |= {f"cv_{result.name}": result.cv_score for result in section.results if result.name in variants}
    return {"winner": winner.name} | {key: round(score, 5) for key, score in scores.items()}


def _leaderboard_row(section: Section, standing: Standing) -> dict[str, Any]:
    result = standing.result
    row = {"dataset": result.dataset, "rank": standing.rank, "candidate": result.name, **asdict(result.parts)}
    row |= {"metric": result.metric, "recommended": standing is section.recommendation.choice}
    row |= result.scores_by_name() | asdict(result.costs)
    for metric, score in standing.scores.items():
        difference = standing.differences[metric]
        row |= {f"cv_{metric}_low": score.low, f"cv_{metric}_high": score.high, f"diff_{metric}": difference.value}
        row |= {f"diff_{metric}_low": difference.low, f"diff_{metric}_high": difference.high}
    coverage = result.coverage or {}
    row |= {"token_coverage": coverage.get("tokens"), "word_coverage": coverage.get("words")}
    return row | {"fingerprint": result.fingerprint, "folds_fingerprint": result.folds_fingerprint}


def _csv(rows: list[dict[str, Any]], columns: list[str] | None = None) -> bytes:
    columns = columns or list({key: None for row in rows for key in row})
    rounded = [{key: round(cell, 6) if isinstance(cell, float) else cell for key, cell in row.items()} for row in rows]
    return csv_header(columns, ",") + csv_rows(rounded, columns, ",")
