"""Everything in a study's reports folder."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from embedgrid.reporting import tables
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
    # All are built before any is written, so that a failure leaves the last report as it was.
    contents = {
        "leaderboard.csv": tables.leaderboard_csv(sections),
        "fold_scores.csv": tables.fold_scores_csv(sections),
        "suspect_labels.csv": tables.suspect_labels_csv(sections),
        "metrics.json": _encoded(json.dumps(tables.headline_metrics(sections, variants), indent=2) + "\n"),
        **dict(zip(("grid_heatmap.png", "grid_boxplot.png"), _grid_images(sections), strict=True)),
        "report.html": _encoded(page_html(sections, reproduce)),
    }
    for name, content in contents.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)


def _grid_images(sections: Sequence[Section]) -> list[bytes]:
    grids = [(f"{section.heading}: {grid.model}", grid) for section in sections for grid in section.grids]
    if not grids:
        return [files("embedgrid.reporting").joinpath("templates/no_grid.png").read_bytes()] * 2
    from embedgrid.reporting.grid_images import box_plots, heat_maps, png

    return [png(heat_maps, grids), png(box_plots, grids)]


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
