"""A finished comparison, as Python sees it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedgrid.corpora.check import describe
from embedgrid.inference.text_model import TextModel
from embedgrid.reporting.leaderboard import leaderboard_html, verdict_text
from embedgrid.reporting.section import Section
from embedgrid.reporting.tables import SUSPECT_COLUMNS, leaderboard_rows, suspect_rows
from embedgrid.runtime.folders import replacing

if TYPE_CHECKING:
    import pandas as pd


class Study:
    """`model` is the winner, as `load_model` would return it. `folder` is where the study lies, if it was saved."""

    def __init__(
        self, section: Section, model: TextModel, explain: Callable[[], dict[str, Any]], folder: Path | None = None
    ) -> None:
        self.model, self.folder = model, folder
        self._section, self._explain = section, explain

    @cached_property
    def leaderboard(self) -> "pd.DataFrame":
        """A row for each candidate, best first, with the columns of leaderboard.csv."""
        import pandas as pd

        return pd.DataFrame(leaderboard_rows([self._section]))

    @cached_property
    def suspect_labels(self) -> "pd.DataFrame":
        """The rows whose label is likely wrong, likeliest first, with the columns of suspect_labels.csv."""
        import pandas as pd

        return pd.DataFrame(suspect_rows([self._explained]), columns=SUSPECT_COLUMNS)

    @property
    def check(self) -> str:
        """What was found in the data that could make a score mislead."""
        return describe(self._section.check)

    def report(self, path: str | PathLike[str] | None = None) -> "Report":
        """The one-page report, which is also written to `path` if that is given."""
        if path is not None:
            with replacing(Path(path).expanduser()) as draft:
                draft.write_bytes(self._page.encode("utf-8", "surrogateescape"))
        return Report(self._page, None if path is None else Path(path))

    @cached_property
    def _explained(self) -> Section:
        return replace(self._section, explanation=self._explain())

    @cached_property
    def _page(self) -> str:
        from embedgrid.reporting.page import page_html

        command = "dvc repro" if self.folder else "embedgrid.compare(...)"
        return page_html([self._explained], [command])

    def __repr__(self) -> str:
        return verdict_text(self._section)

    def _repr_html_(self) -> str:
        return leaderboard_html(self._section)


@dataclass(frozen=True)
class Report:
    html: str
    path: Path | None

    def __repr__(self) -> str:
        return f"Report({str(self.path)!r})" if self.path else "Report()"

    def _repr_html_(self) -> str:
        # In a frame, the page's styles and the notebook's leave each other alone.
        return f'<iframe sandbox srcdoc="{escape(self.html)}" style="width: 100%; height: 900px; border: 0"></iframe>'
