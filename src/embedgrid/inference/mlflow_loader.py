"""What MLflow imports to load a saved model, so that nothing is pickled. It does not import MLflow."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd


class _Classifier:
    def __init__(self, folder: str) -> None:
        from embedgrid.inference.saving import load_model

        self.model = load_model(folder)

    def predict(self, table: pd.DataFrame, params: dict[str, Any] | None = None) -> np.ndarray | pd.DataFrame:
        """Each text's label or, with the parameter `probabilities`, a table of labels and class probabilities."""
        import pandas as pd

        texts = table["text"].explode()  # MLflow makes {"text": [...]} one row that holds the list.
        if not (params or {}).get("probabilities"):
            return self.model.predict(texts)
        columns = [f"probability_{label}" for label in self.model.classes]
        answer = pd.DataFrame(self.model.predict_proba(texts), columns=columns)
        answer.insert(0, "prediction", self.model.predict(texts))
        return answer


_load_pyfunc = _Classifier  # The name that MLflow calls.
