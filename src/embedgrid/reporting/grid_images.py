"""The grid as two PNG files, for `dvc plots`. The page draws its own charts, and never imports matplotlib."""

import io
import warnings
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embedgrid.evaluation.wording import METRIC_NAMES, points
from embedgrid.reporting.grid import Grid

INK, MUTED, RULE, BLUE, PALE_BLUE = "#1c2530", "#5d6b7a", "#e2e7ec", "#1f5fa8", "#d6e5f5"

_FALLBACK_FONTS = ("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "Arial Unicode MS", "Microsoft YaHei")
_STYLE = {
    "text.parse_math": False,  # Names may hold dollar signs.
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


def png(draw: Callable[..., None], grids: Sequence[tuple[str, Grid]]) -> bytes:
    """Draw in our own style, whatever the user's matplotlibrc says."""
    installed = font_manager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed), "sans-serif"]
    with style.context(["default", _STYLE, {"font.family": fonts}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support|constrained_layout")
        figure = Figure()
        draw(figure, grids)
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=150)
    return image.getvalue()


def heat_maps(figure: Figure, grids: Sequence[tuple[str, Grid]]) -> None:
    for axes, grid in _grid_panels(figure, grids, width=5.0):
        scores, shades = grid.scores, grid.shades
        axes.pcolormesh(shades, cmap="Blues", vmin=-0.15, vmax=1.2, edgecolors="white", linewidth=2)
        for (row, column), score in np.ndenumerate(scores):
            colour = "white" if shades[row, column] > 0.65 else INK
            text, size = ("not run", 8) if np.isnan(score) else (points(score), 12)
            axes.text(column + 0.5, row + 0.5, text, color=colour, size=size, ha="center", va="center")
        axes.set_xticks(np.arange(len(grid.weightings)) + 0.5, grid.weightings)
        axes.set_yticks(np.arange(len(grid.embeddings)) + 0.5, grid.embeddings)
        axes.set(xlabel="weighting", ylabel="embedding")
        axes.set_title(f"{axes.get_title('left')}\nCV {METRIC_NAMES[grid.best.metric]}, %")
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


def _grid_panels(figure: Figure, grids: Sequence[tuple[str, Grid]], width: float) -> list[tuple[Axes, Grid]]:
    heights = [1.2 + 0.25 * max(len(grid.cells), 4) for _, grid in grids]
    figure.set_size_inches(width, sum(heights))
    figure.set_layout_engine("constrained")
    panels = figure.subplots(len(grids), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, _) in zip(panels, grids, strict=True):
        axes.set_title(title)
    return [(axes, grid) for axes, (_, grid) in zip(panels, grids, strict=True)]
