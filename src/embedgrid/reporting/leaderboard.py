"""The leaderboard for a terminal."""

import textwrap
from collections.abc import Sequence

from embedgrid.evaluation.comparison import Standing, compare
from embedgrid.evaluation.recommendation import recommend
from embedgrid.evaluation.results import Result
from embedgrid.evaluation.wording import METRIC_NAMES, duration, points, signed_points


def leaderboard_text(results: Sequence[Result]) -> str:
    """One data set's ranking and recommendation."""
    standings = compare(results)
    winner = standings[0].result
    header = ("#", "candidate", "CV", "95% interval", "vs leader (95%)", "test", "fit")
    rows = [header, *map(_cells, standings)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = [
        "  ".join(f"{cell:{align}{width}}" for cell, align, width in zip(row, "><>>>>>", widths, strict=True))
        for row in rows
    ]
    title = (
        f"{winner.fields['dataset']}: {METRIC_NAMES[winner.metric]} in %, ranked by {len(winner.fold_scores)}-fold CV"
    )
    sentence = textwrap.fill(recommend(standings).sentence, 100, break_long_words=False, break_on_hyphens=False)
    return "\n".join([title, *table, "", sentence])


def _cells(standing: Standing) -> tuple[str, ...]:
    result, score, difference = standing.result, standing.score, standing.difference
    gap = f"{signed_points(difference.value)} ({signed_points(difference.low)}, {signed_points(difference.high)})"
    return (
        str(standing.rank),
        result.name,
        points(score.value),
        f"{points(score.low)} to {points(score.high)}",
        gap if standing.rank > 1 else "",
        points(result.fields[f"test_{result.metric}"]),
        duration(result.fields["fit_seconds"]),
    )
