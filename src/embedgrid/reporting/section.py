"""One data set's part of a report."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from embedgrid.evaluation.comparison import Standing, compare
from embedgrid.evaluation.folds import Folds
from embedgrid.evaluation.recommendation import Recommendation, caution_about_test_score, recommend
from embedgrid.evaluation.results import Result
from embedgrid.reporting.grid import Grid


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
    model_folder: Path | None = None  # Within the study. None for a study in memory.
    is_sweep: bool = False  # Then each result's folder holds its final model.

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
        about_test = caution_about_test_score(self.standings[0], self.is_hold_out and not self.goes_forward)
        return [*filter(None, [about_test]), *self.warnings]

    @cached_property
    def goes_forward(self) -> bool:
        """Whether each fold learned only from earlier rows."""
        return Folds(self.winner.validation.folds).go_forward

    @property
    def suspects(self) -> list[dict[str, Any]]:
        """The rows whose label is likely wrong. A model that is no better than guessing cannot tell."""
        return self.explanation.get("suspects", []) if self.recommendation.choice else []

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
        advice = self.recommendation
        conclusions = [effect.conclusion for grid in self.grids[:1] for effect in grid.effects]
        notes = [*conclusions, *self.skipped_notes, *filter(None, [self.saved_model_note])]
        return [advice.headline, advice.detail, *self.cautions, *notes]

    @cached_property
    def grids(self) -> list[Grid]:
        """A grid per model that fills two cells or more. Mixing models would credit a cell with its model's merit."""
        grids: dict[str, Grid] = {}
        for standing in self.standings:
            parts = standing.result.parts
            if (model := parts.model) and (embedding := parts.embedding) and (weighting := parts.weighting):
                grids.setdefault(model, Grid(model, {})).cells.setdefault((embedding, weighting), standing.result)
        return [grid for grid in grids.values() if len(grid.cells) > 1]
