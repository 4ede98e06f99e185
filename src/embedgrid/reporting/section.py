"""One data set's part of a report."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from embedgrid.evaluation.comparison import Standing, compare
from embedgrid.evaluation.recommendation import Recommendation, recommend
from embedgrid.evaluation.results import Result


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


@dataclass(frozen=True)
class Section:
    """Results that share rows, folds and a ranking metric, with the data check and the winner's explanation."""

    results: list[Result]
    check: dict[str, Any]
    explanation: dict[str, Any]
    title: str = ""

    @property
    def heading(self) -> str:
        return self.title or self.results[0].fields["dataset"]

    @cached_property
    def standings(self) -> list[Standing]:
        return compare(self.results)

    @cached_property
    def recommendation(self) -> Recommendation:
        return recommend(self.standings)

    @property
    def winner(self) -> Result:
        return self.standings[0].result

    @cached_property
    def grids(self) -> list[Grid]:
        """A grid per model that fills two cells or more. Mixing models would credit a cell with its model's merit."""
        grids: dict[str, Grid] = {}
        for standing in self.standings:
            model, embedding, weighting = (standing.result.fields[key] for key in ("model", "embedding", "weighting"))
            if embedding and weighting:
                grids.setdefault(model, Grid(model, {})).cells.setdefault((embedding, weighting), standing.result)
        return [grid for grid in grids.values() if len(grid.cells) > 1]
