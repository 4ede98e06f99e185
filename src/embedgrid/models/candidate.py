"""A candidate: a tokenizer, features and a model."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from embedgrid.features.base import Features, Rows
from embedgrid.models.base import Model, Training, log_probabilities
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.stored import Stored
from embedgrid.text.tokenizer import Tokenizer


@dataclass(eq=False)
class Candidate(Stored):
    tokenizer: Tokenizer
    features: Features
    model: Model

    def __post_init__(self) -> None:
        self.model.check(self.features)
        if {self.features.library, self.model.library} == {"torch", "xgboost"}:
            raise InputError("torch and XGBoost cannot safely share a process; use model=logistic with these features")

    def fitted(self, encoded: Any, training: Training, rows: Rows = None) -> Self:
        """A copy that has learned from these rows of `features.index`'s output, and from no others."""
        features, model = copy(self.features), copy(self.model)
        matrix = features.fit_transform(encoded, rows)
        model.fit(matrix, replace(training if rows is None else training.of_rows(rows), features=features))
        return replace(self, features=features, model=model)

    def log_probabilities(self, encoded: Any, rows: Rows = None) -> np.ndarray:
        return log_probabilities(self.model.scores(self.features.transform(encoded, rows)))
