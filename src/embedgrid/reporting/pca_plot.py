"""The two plots of a search over PCA sizes."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def draw_pca_search(search: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(7, 6), layout="constrained")
    variance, accuracy = figure.subplots(2, sharex=True)
    ratios = search["explained_variance_ratio"][: max(search["components"])]
    variance.plot(range(1, len(ratios) + 1), ratios, marker=".")
    variance.axvline(search["chosen"], color="black", linestyle=":", label=f"chosen: {search['chosen']} components")
    variance.set(ylabel="Explained variance ratio", yscale="log")
    variance.legend()
    accuracy.errorbar(search["components"], search["accuracy"], search["accuracy_std"], marker="o", capsize=3)
    accuracy.set(xlabel="Components", ylabel="Validation accuracy (± one s.d.)")
    figure.savefig(path, dpi=110)
