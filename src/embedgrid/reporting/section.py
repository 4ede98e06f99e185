"""One data set's part of a report."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from embedgrid.evaluation.comparison import Standing, compare
from embedgrid.evaluation.recommendation import Recommendation, caution_about_test_score, recommend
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
    check: dict[str, Any] = field(default_factory=dict)
    explanation: dict[str, Any] = field(default_factory=dict)
    is_hold_out: bool = False  # Whether the test rows are our own, which the saved model then learns from too.
    place_name: str = "row"  # What the place of a row counts in the user's file.
    notes: list[str] = field(default_factory=list)  # How the plan was chosen.
    warnings: list[str] = field(default_factory=list)  # What went wrong in the run.
    title: str = ""

    @property
    def heading(self) -> str:
        return self.title or self.results[0].dataset

    @cached_property
    def standings(self) -> list[Standing]:
        return compare(self.results)

    @cached_property
    def recommendation(self) -> Recommendation:
        return recommend(self.standings)

    @property
    def winner(self) -> Result:
        return self.standings[0].result

    @property
    def cautions(self) -> list[str]:
        return [*filter(None, [caution_about_test_score(self.standings[0])]), *self.warnings]

    @property
    def findings(self) -> list[str]:
        return [finding["message"] for finding in self.check.get("findings", []) if finding["count"]]

    @property
    def saved_model_note(self) -> str | None:
        if not self.is_hold_out:
            return None
        rows = sum(self.check["rows"].values())
        return f"Once scored, the winner was refitted on all {rows:,} labelled rows, the held-out ones included."

    @property
    def verdict(self) -> list[str]:
        return [self.recommendation.sentence, *self.cautions, *filter(None, [self.saved_model_note])]

    @cached_property
    def grids(self) -> list[Grid]:
        """A grid per model that fills two cells or more. Mixing models would credit a cell with its model's merit."""
        grids: dict[str, Grid] = {}
        for standing in self.standings:
            parts = standing.result.parts
            if (model := parts.model) and (embedding := parts.embedding) and (weighting := parts.weighting):
                grids.setdefault(model, Grid(model, {})).cells.setdefault((embedding, weighting), standing.result)
        return [grid for grid in grids.values() if len(grid.cells) > 1]
