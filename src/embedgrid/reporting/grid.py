"""The grid of embeddings by weightings, and which embedding and which weighting are best."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import comb
from statistics import fmean

import numpy as np

from embedgrid.evaluation.comparison import Interval, leads_of_first
from embedgrid.evaluation.results import Result
from embedgrid.evaluation.wording import listed, points


@dataclass(frozen=True)
class MainEffect:
    """The levels of one factor, best first, each with its mean score over the other factor."""

    factor: str
    scores: dict[str, float]
    leads: dict[str, Interval]  # Of the best level over each of the others.

    @property
    def conclusion(self) -> str:
        best = next(iter(self.scores))
        beaten = [name for name, lead in self.leads.items() if lead.excludes_zero]
        tied = [name for name in self.leads if name not in beaten]
        if not tied:
            closest, lead = next(iter(self.leads.items()))
            return (
                f"The best {self.factor} is {best}: it leads {closest} by {points(lead.value)} points "
                f"({points(lead.low)} to {points(lead.high)})."
            )
        if not beaten:
            return f"The {self.factor}s cannot be told apart. {best} scored highest."
        return f"The best {self.factor} is {best}, or else {listed(tied, 'or')}. {best} beats {listed(beaten)}."


@dataclass(frozen=True)
class Grid:
    """One model's results by (embedding, weighting). Where a sweep tried a cell twice, it holds the better result."""

    model: str
    cells: dict[tuple[str, str], Result]

    @property
    def embeddings(self) -> list[str]:
        return sorted({embedding for embedding, _ in self.cells})

    @property
    def weightings(self) -> list[str]:
        return sorted({weighting for _, weighting in self.cells})

    @property
    def best(self) -> Result:
        return next(iter(self.cells.values()))

    @property
    def scores(self) -> np.ndarray:
        """A row for each embedding and a column for each weighting, with NaN where none ran."""
        scores = np.full((len(self.embeddings), len(self.weightings)), np.nan)
        for (embedding, weighting), result in self.cells.items():
            scores[self.embeddings.index(embedding), self.weightings.index(weighting)] = result.cv_score
        return scores

    @property
    def shades(self) -> np.ndarray:
        """From 0 to 1. Spanning two points at least keeps a trifling difference from looking like a large one."""
        gaps = np.nanmax(self.scores) - self.scores
        return 1 - gaps / max(np.nanmax(gaps), 0.02)

    @cached_property
    def effects(self) -> list[MainEffect]:
        by_weighting = {(weighting, embedding): result for (embedding, weighting), result in self.cells.items()}
        effects = (_main_effect("embedding", self.cells), _main_effect("weighting", by_weighting))
        return [effect for effect in effects if effect]


def _main_effect(factor: str, cells: Mapping[tuple[str, str], Result]) -> MainEffect | None:
    """`cells` are keyed by this factor first. Only the other factor's levels that ran with all of these count."""
    levels, others = (sorted(set(names)) for names in zip(*cells, strict=True))
    shared = [other for other in others if all((level, other) in cells for level in levels)]
    if len(levels) < 2 or not shared:
        return None
    results = {level: [cells[level, other] for other in shared] for level in levels}
    means = {level: fmean(result.cv_score for result in results[level]) for level in levels}
    levels.sort(key=lambda level: -means[level])
    # The data picked the best level, so any pair might have been shown.
    leads = leads_of_first([results[level] for level in levels], comparisons=comb(len(levels), 2))
    return MainEffect(factor, {level: means[level] for level in levels}, dict(zip(levels[1:], leads, strict=True)))
