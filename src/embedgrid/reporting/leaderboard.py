"""The leaderboard for a terminal or a notebook."""

import textwrap
from collections.abc import Sequence
from html import escape

from embedgrid.evaluation.comparison import Standing
from embedgrid.evaluation.wording import METRIC_NAMES, duration, points, signed_points
from embedgrid.reporting.section import Section

_HEADER = ("#", "candidate", "CV", "95% interval", "vs leader (95%)", "test", "fit")


def verdict_text(section: Section) -> str:
    """The ranking, the recommendation, and whatever else a reader must know before using the winner."""
    rows = [_HEADER, *map(_cells, section.standings)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = [
        "  ".join(f"{cell:{align}{width}}" for cell, align, width in zip(row, "><>>>>>", widths, strict=True))
        for row in rows
    ]
    sentences = [textwrap.fill(each, 100, break_long_words=False, break_on_hyphens=False) for each in section.verdict]
    return "\n".join([_title(section), *table, "", *sentences])


def leaderboard_html(section: Section) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        sides = ["left" if name == "candidate" else "right" for name in _HEADER]
        return "".join(
            f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>' for cell, side in zip(cells, sides, strict=True)
        )

    body = "".join(f"<tr>{row(_cells(standing), 'td')}</tr>" for standing in section.standings)
    sentences = "".join(f"<p>{escape(sentence)}</p>" for sentence in [*section.verdict, *section.findings])
    return (
        f"<div><p><b>{escape(_title(section))}</b></p>"
        f"<table><thead><tr>{row(_HEADER, 'th')}</tr></thead><tbody>{body}</tbody></table>{sentences}</div>"
    )


def _title(section: Section) -> str:
    winner = section.winner
    folds = len(winner.fold_scores[winner.metric])
    return (
        f"{winner.dataset}: {METRIC_NAMES[winner.metric]} in %, ranked by {folds}-fold CV"
        + " forward in time" * section.goes_forward
    )


def _cells(standing: Standing) -> tuple[str, ...]:
    result, score, difference = standing.result, standing.score, standing.difference
    gap = f"{signed_points(difference.value)} ({signed_points(difference.low)}, {signed_points(difference.high)})"
    return (
        str(standing.rank),
        result.name,
        points(score.value),
        f"{points(score.low)} to {points(score.high)}",
        gap if standing.rank > 1 else "",
        points(result.test_score),
        duration(result.costs.fit_seconds),
    )
