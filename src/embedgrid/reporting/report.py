"""Everything in a study's reports folder."""

import json
from collections.abc import Sequence
from pathlib import Path

from embedgrid.reporting import charts, tables
from embedgrid.reporting.page import page_html
from embedgrid.reporting.section import Section
from embedgrid.runtime.folders import replacing

__all__ = ["Section", "write_report"]


def write_report(sections: Sequence[Section], folder: Path, reproduce: Sequence[str]) -> None:
    """Write each file whole or not at all, and touch nothing else in `folder`. `reproduce` lists commands to show."""
    grids = [(f"{section.heading}: {grid.model}", grid) for section in sections for grid in section.grids]
    # All are built before any is written, so that a failure leaves the last report as it was.
    files = {
        "leaderboard.csv": tables.leaderboard_csv(sections),
        "fold_scores.csv": tables.fold_scores_csv(sections),
        "metrics.json": _encoded(json.dumps(tables.headline_metrics(sections), indent=2) + "\n"),
        "grid_heatmap.png": charts.render(charts.heat_maps, grids, image_format="png"),
        "grid_boxplot.png": charts.render(charts.box_plots, grids, image_format="png"),
        "report.html": _encoded(page_html(sections, reproduce)),
    }
    for name, content in files.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)


def _encoded(text: str) -> bytes:
    # In an ASCII locale, paths and arguments carry their UTF-8 bytes as surrogates.
    return text.encode("utf-8", "surrogateescape")
