"""One data set's part of a report."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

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
    skipped: dict[str, str] = field(default_factory=dict)  # Why each candidate that has no result was left out.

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
    def skipped_notes(self) -> list[str]:
        """A sentence for each reason."""
        names_by_reason: dict[str, list[str]] = {}
        for name, reason in self.skipped.items():
            names_by_reason.setdefault(reason.rstrip("."), []).append(name)
        return [f"Skipped {', '.join(names)}: {reason}." for reason, names in names_by_reason.items()]

    @property
    def verdict(self) -> list[str]:
        notes = [*self.skipped_notes, *filter(None, [self.saved_model_note])]
        return [self.recommendation.sentence, *self.cautions, *notes]

    @cached_property
    def grids(self) -> list[Grid]:
        """A grid per model that fills two cells or more. Mixing models would credit a cell with its model's merit."""
        grids: dict[str, Grid] = {}
        for standing in self.standings:
            parts = standing.result.parts
            if (model := parts.model) and (embedding := parts.embedding) and (weighting := parts.weighting):
                grids.setdefault(model, Grid(model, {})).cells.setdefault((embedding, weighting), standing.result)
        return [grid for grid in grids.values() if len(grid.cells) > 1]
