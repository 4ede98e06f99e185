"""Everything in a study's reports folder."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from embedgrid.reporting import charts, tables
from embedgrid.reporting.page import page_html
from embedgrid.reporting.section import Section
from embedgrid.runtime.folders import replacing

__all__ = ["Section", "write_report"]


def write_report(
    sections: Sequence[Section], folder: Path, reproduce: Sequence[str], variants: Sequence[str] = ()
) -> None:
    """Write each file whole or not at all, and touch nothing else in `folder`.

    `reproduce` lists commands to show. The `variants` are candidates whose scores go into the metrics for DVC.
    """
    sections = _told_apart(sections)
    grids = [(f"{section.heading}: {grid.model}", grid) for section in sections for grid in section.grids]
    # All are built before any is written, so that a failure leaves the last report as it was.
    files = {
        "leaderboard.csv": tables.leaderboard_csv(sections),
        "fold_scores.csv": tables.fold_scores_csv(sections),
        "metrics.json": _encoded(json.dumps(tables.headline_metrics(sections, variants), indent=2) + "\n"),
        "grid_heatmap.png": charts.render(charts.heat_maps, grids, image_format="png"),
        "grid_boxplot.png": charts.render(charts.box_plots, grids, image_format="png"),
        "report.html": _encoded(page_html(sections, reproduce)),
    }
    for name, content in files.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)


def _told_apart(sections: Sequence[Section]) -> list[Section]:
    """Number the headings that repeat, as in a sweep over seeds: the metrics and fold scores are keyed by them."""
    totals = Counter(section.heading for section in sections)
    numbers = {heading: iter(range(1, total + 1)) for heading, total in totals.items() if total > 1}
    return [
        replace(section, title=f"{section.heading} ({next(numbers[section.heading])})")
        if section.heading in numbers
        else section
        for section in sections
    ]


def _encoded(text: str) -> bytes:
    # In an ASCII locale, paths and arguments carry their UTF-8 bytes as surrogates.
    return text.encode("utf-8", "surrogateescape")
