"""The report's charts. Each function draws on a figure; `render` makes it a PNG or an SVG."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from embedgrid.evaluation.wording import METRIC_NAMES, duration, file_size, points, quantity
from embedgrid.reporting.diagnosis import Calibration
from embedgrid.reporting.section import Grid, Section

INK, MUTED, RULE, BLUE, PALE_BLUE, GREEN = "#1c2530", "#5d6b7a", "#e2e7ec", "#1f5fa8", "#d6e5f5", "#157a55"

_FALLBACK_FONTS = ("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "Arial Unicode MS", "Microsoft YaHei")
_STYLE = {
    "text.parse_math": False,  # Names may hold dollar signs.
    "svg.fonttype": "none",  # The browser draws the text, with whatever font has its script.
    "svg.hashsalt": "embedgrid",
    "font.size": 9,
    "text.color": INK,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
}
_COSTS = (
    ("fit_seconds", "time to fit (left is better)", duration),
    ("predict_texts_per_second", "texts predicted per second (right is better)", quantity),
    ("model_bytes", "model size (left is better)", file_size),
)


def render(draw: Callable[..., None], *arguments: Any, image_format: str) -> bytes:
    """Draw in our own style, whatever the user's matplotlibrc says."""
    installed = font_manager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed), "sans-serif"]
    with style.context(["default", _STYLE, {"font.family": fonts}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support|constrained_layout")
        figure = Figure()
        draw(figure, *arguments)
        image = io.BytesIO()
        figure.savefig(image, format=image_format, dpi=150, metadata={"Date": None})
    return image.getvalue()


def heat_maps(figure: Figure, grids: Sequence[tuple[str, Grid]]) -> None:
    for axes, grid in _grid_panels(figure, grids, width=4.6):
        scores = np.full((len(grid.embeddings), len(grid.weightings)), np.nan)
        for (embedding, weighting), result in grid.cells.items():
            scores[grid.embeddings.index(embedding), grid.weightings.index(weighting)] = result.cv_score
        # Spanning two points at least keeps a trifling difference from looking like a large one.
        top = np.nanmax(scores)
        shades = 1 - (top - scores) / max(top - np.nanmin(scores), 0.02)
        axes.pcolormesh(shades, cmap="Blues", vmin=-0.15, vmax=1.2, edgecolors="white", linewidth=2)
        for (row, column), score in np.ndenumerate(scores):
            colour = "white" if shades[row, column] > 0.65 else INK
            text, size = ("not run", 8) if np.isnan(score) else (points(score), 12)
            axes.text(column + 0.5, row + 0.5, text, color=colour, size=size, ha="center", va="center")
        axes.set_xticks(np.arange(len(grid.weightings)) + 0.5, grid.weightings)
        axes.set_yticks(np.arange(len(grid.embeddings)) + 0.5, grid.embeddings)
        axes.set_xlabel(f"CV {METRIC_NAMES[grid.best.metric]}, %")
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)


def box_plots(figure: Figure, grids: Sequence[tuple[str, Grid]]) -> None:
    for axes, grid in _grid_panels(figure, grids, width=6.4):
        cells = sorted(grid.cells)
        axes.boxplot(
            [100 * np.array(grid.cells[cell].fold_scores[grid.best.metric]) for cell in cells],
            whis=(0, 100),
            widths=0.6,
            orientation="horizontal",
            tick_labels=[" + ".join(cell) for cell in cells],
            patch_artist=True,
            showcaps=False,
            showmeans=True,
            boxprops={"facecolor": PALE_BLUE, "edgecolor": BLUE},
            whiskerprops={"color": BLUE},
            medianprops={"color": BLUE},
            meanprops={"marker": "D", "markersize": 4, "markerfacecolor": INK, "markeredgecolor": INK},
        )
        for position, cell in enumerate(cells, start=1):
            axes.text(
                1.01, position, points(grid.cells[cell].cv_score), transform=axes.get_yaxis_transform(), va="center"
            )
        axes.set_xlabel(f"{METRIC_NAMES[grid.best.metric]} by fold, %   (◆ and figure: the mean)")
        axes.invert_yaxis()
        axes.grid(axis="x")


def costs(figure: Figure, section: Section) -> None:
    """Score against each kind of cost. Points carry their rank, as names would overlap."""
    figure.set_size_inches(11, 3.1)
    figure.subplots_adjust(left=0.06, right=0.99, top=0.97, bottom=0.16, wspace=0.06)
    standings = [standing for standing in reversed(section.standings) if not standing.result.is_majority]
    scores = [100 * standing.score.value for standing in standings]
    colours = [
        BLUE if standing.rank == 1 else GREEN if standing is section.recommendation.choice else MUTED
        for standing in standings
    ]
    panels = figure.subplots(1, len(_COSTS), sharey=True)
    for axes, (field, label, wording) in zip(panels, _COSTS, strict=True):
        values = [max(getattr(standing.result.costs, field), 1e-4) for standing in standings]
        for standing, value, score, colour in zip(standings, values, scores, colours, strict=True):
            disc = {"boxstyle": "circle,pad=0.25", "facecolor": colour, "edgecolor": "white", "linewidth": 0.6}
            axes.text(value, score, f"{standing.rank:^3}", color="white", size=7, ha="center", va="center", bbox=disc)
        _log_x(axes, values, wording)
        axes.set_xlabel(label)
        axes.grid()
    padding = max(0.08 * (max(scores) - min(scores)), 0.5)
    panels[0].set_ylim(min(scores) - padding, max(scores) + padding)
    panels[0].yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    panels[0].set_ylabel(f"CV {METRIC_NAMES[section.winner.metric]}, %")


def reliability(figure: Figure, calibration: Calibration) -> None:
    axes = _half_page_panel(figure, "confidence in its prediction, %", "predictions that were right, %")
    lowest = 100 * min(calibration.confidence.min(), calibration.accuracy.min(), 0.9)
    axes.plot([lowest, 100], [lowest, 100], "--", color=MUTED, linewidth=1, label="perfectly calibrated")
    axes.plot(100 * calibration.confidence, 100 * calibration.accuracy, "o-", color=BLUE, markersize=4)
    axes.legend(loc="lower right", frameon=False)


def learning_curve(figure: Figure, curve: Sequence[dict[str, float]], metric: str) -> None:
    axes = _half_page_panel(figure, "training rows", f"{METRIC_NAMES[metric]}, %")
    rows = [point["rows"] for point in curve]
    axes.plot(rows, [100 * point["score"] for point in curve], "o-", color=BLUE, markersize=4)
    _log_x(axes, rows, "{:,.0f}".format)
    axes.set_xticks(rows)


def _grid_panels(figure: Figure, grids: Sequence[tuple[str, Grid]], width: float) -> list[tuple[Axes, Grid]]:
    if not grids:
        figure.set_size_inches(width, 1)
        figure.text(0.5, 0.5, "This study has no embedding × weighting grid.", ha="center", va="center", color=MUTED)
        return []
    heights = [1 + 0.25 * max(len(grid.cells), 4) for _, grid in grids]
    figure.set_size_inches(width, sum(heights))
    figure.set_layout_engine("constrained")
    panels = figure.subplots(len(grids), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, _) in zip(panels, grids, strict=True):
        axes.set_title(title)
    return [(axes, grid) for axes, (_, grid) in zip(panels, grids, strict=True)]


def _half_page_panel(figure: Figure, x_label: str, y_label: str) -> Axes:
    figure.set_size_inches(5.4, 2.9)
    axes = figure.add_axes((0.12, 0.17, 0.86, 0.8), xlabel=x_label, ylabel=y_label)
    axes.grid()
    return axes


def _log_x(axes: Axes, values: Sequence[float], wording: Callable[[float], str]) -> None:
    # A decade at least, so that near-equal values stand together.
    padding = max(1.4, (10 * min(values) / max(values)) ** 0.5)
    low, high = min(values) / padding, max(values) * padding
    axes.set(xscale="log", xlim=(low, high))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 60 * low else (1,)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: wording(value)))
