"""A candidate's result folder, and the order in which results stand."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import read_json

if TYPE_CHECKING:
    import numpy as np

RESULT_FORMAT = 1
MAJORITY = "majority"


@dataclass(frozen=True, eq=False)
class Result:
    """`fields` is result.json; validation.npz is opened only when asked for."""

    folder: Path
    fields: dict[str, Any]

    @classmethod
    def load(cls, folder: Path) -> Result:
        try:
            fields = read_json(folder / "result.json")
            is_newer = fields["format"] > RESULT_FORMAT
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder} holds no readable result.json. Run that candidate again.") from error
        if is_newer:
            raise InputError(
                f"{folder} has result format {fields['format']}, and this embedgrid reads up to {RESULT_FORMAT}. "
                "Upgrade embedgrid."
            )
        return cls(folder, fields)

    @property
    def name(self) -> str:
        return self.fields["candidate"]

    @property
    def metric(self) -> str:
        """The metric that ranks this study."""
        return self.fields["metric"]

    @property
    def cv_score(self) -> float:
        return self.fields[f"cv_{self.metric}"]

    @property
    def fold_scores(self) -> list[float]:
        return self.fields["fold_scores"][self.metric]

    @property
    def is_majority(self) -> bool:
        return self.fields["model"] == MAJORITY

    @cached_property
    def validation(self) -> dict[str, np.ndarray]:
        """Each training row's `labels`, `folds`, `groups` and out-of-fold `scores`."""
        return {name: self.read_validation(name) for name in ("labels", "folds", "groups", "scores")}

    @cached_property
    def predicted(self) -> np.ndarray:
        """Each training row's out-of-fold class. The scores are let go: all candidates' would not fit in memory."""
        return self.read_validation("scores").argmax(axis=1)

    def read_validation(self, name: str) -> np.ndarray:
        """One array of `validation`, read afresh and not kept."""
        import zipfile

        import numpy as np

        path = self.folder / "validation.npz"
        try:
            with path.open("rb") as file:
                return np.load(file, allow_pickle=False)[name]
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is missing or damaged. Delete its folder and run again.") from error


def ranked(results: Iterable[Result]) -> list[Result]:
    """One data set's results, best first by CV alone. Ties go by name, with the majority row last."""
    return sorted(results, key=lambda result: (-round(result.cv_score, 12), result.is_majority, result.name))
