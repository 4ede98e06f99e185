"""What MLflow imports to load a saved model, so that nothing is pickled. It does not import MLflow."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Sequence

    import numpy as np
    import pandas as pd

    from embedgrid.corpora.roles import Column


def input_names(columns: Sequence[Column]) -> list[str]:
    """A model of one column takes `text`, whatever that column was called."""
    return ["text"] if len(columns) == 1 else [column.name or column.key for column in columns]


class _Classifier:
    def __init__(self, folder: str) -> None:
        from embedgrid.inference.saving import load_model

        self.model = load_model(folder)

    def predict(self, table: pd.DataFrame, params: dict[str, Any] | None = None) -> np.ndarray | pd.DataFrame:
        """Each row's label or, with `top`, `explain` or `probabilities`, a table. MLflow has no None, so 0 is off."""
        import pandas as pd

        params = params or {}
        rows, precision, top = self._rows(table), params.get("precision") or None, params.get("top") or None
        # Tables hold objects, so that a missing label stays null and does not turn the others into floats.
        if top or params.get("explain"):
            answer = pd.DataFrame(self.model.answers(rows, precision, top, params.get("explain", False)), dtype=object)
        elif params.get("probabilities"):
            answer = pd.DataFrame({"prediction": self.model.predict(rows, precision)}, dtype=object)
        else:
            return self.model.predict(rows, precision)
        if params.get("probabilities"):
            names = [f"probability_{label}" for label in self.model.classes]
            answer = answer.join(pd.DataFrame(self.model.predict_proba(rows), columns=names))
        return answer

    def _rows(self, table: pd.DataFrame) -> Any:
        names = input_names(self.model.columns)
        given = [name for name in names if name in table]
        # MLflow makes {"text": [...]} one row that holds the list.
        rows = table[given].explode(given).reindex(columns=names)
        return rows["text"] if len(names) == 1 else rows


_load_pyfunc = _Classifier  # The name that MLflow calls.
