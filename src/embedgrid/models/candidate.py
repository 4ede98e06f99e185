"""A candidate: features for each column, a model, and the calibration of its scores."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from embedgrid.corpora.roles import CATEGORY, TEXT, Column
from embedgrid.features.base import Features, Rows
from embedgrid.features.columns import ColumnFeatures, joined
from embedgrid.features.table_columns import Categories, Numbers
from embedgrid.models.base import Model, Training
from embedgrid.models.column_weights import column_weights
from embedgrid.runtime.errors import InputError, UnsuitedError
from embedgrid.storage.components import Stored
from embedgrid.tasks.calibration import Calibration
from embedgrid.tasks.task import Task
from embedgrid.text.inputs import Inputs
from embedgrid.text.tokenizer import Tokenizer


@dataclass(eq=False)
class Candidate(Stored):
    columns: list[ColumnFeatures]
    model: Model
    calibration: Calibration | None = None

    @classmethod
    def on_text(cls, tokenizer: Tokenizer, features: Features, model: Model) -> Self:
        model.check(features)
        if {"torch", "xgboost"} <= {*features.libraries, *model.libraries}:
            raise InputError("torch and XGBoost cannot safely share a process; use model=logistic with these features")
        return cls([ColumnFeatures("text", features, tokenizer)], model)

    @property
    def features(self) -> Features:
        """Those of the first text column."""
        return self.columns[0].features

    def pick_device(self, wanted: str) -> str:
        """cuda if its features or its model will run there. Raises InputError if that is `wanted` and cannot be had."""
        return "cuda" if "cuda" in (self.features.pick_device(wanted), self.model.pick_device(wanted)) else "cpu"

    def for_table(self, columns: Sequence[Column], task: Task) -> Self:
        """This candidate with features for each column. Raises UnsuitedError if it cannot learn from such a table."""
        if not (task.is_exclusive or self.model.takes_many_labels):
            raise UnsuitedError("it cannot give a text several labels")
        if len(columns) > 1 and not (self.model.takes_many_columns and self.features.is_numeric):
            raise UnsuitedError("it reads only one column")

        def features_of(column: Column) -> ColumnFeatures:
            if column.role == TEXT:
                return replace(self.columns[0], key=column.key)
            return ColumnFeatures(column.key, Categories() if column.role == CATEGORY else Numbers())

        return replace(self, columns=list(map(features_of, columns)))

    def indexed(self, inputs: Inputs) -> tuple[Self, list[Any]]:
        """A copy that is ready to be fitted on any of these rows, and the rows in the form that it takes."""
        columns = [replace(column, features=copy(column.features)) for column in self.columns]
        encoded = [column.features.index(column.read(inputs)) for column in columns]
        return replace(self, columns=columns), encoded

    def encode(self, inputs: Inputs) -> list[Any]:
        return [column.features.encode(column.read(inputs)) for column in self.columns]

    def fitted(self, encoded: list[Any], training: Training, rows: Rows = None) -> Self:
        """A copy that has learned from these rows of `indexed`'s output, and from no others."""
        return next(self.fitted_trials([self.model], encoded, training, rows))

    def fitted_trials(
        self, trials: Sequence[Model], encoded: list[Any], training: Training, rows: Rows = None
    ) -> Iterator[Self]:
        """As `fitted`, with each of the model's trials in turn. They share their features."""
        columns = [replace(column, features=copy(column.features)) for column in self.columns]
        blocks = [column.features.fit_transform(part, rows) for column, part in zip(columns, encoded, strict=True)]
        training = training if rows is None else training.of_rows(rows)
        training = replace(training, features=columns[0].features, device=self.model.pick_device(training.device))
        for column, weight in zip(columns, column_weights(blocks, training), strict=True):
            column.weight = weight
        for model in self.model.fit_trials(trials, joined(columns, blocks), training):
            yield replace(self, columns=columns, model=model)

    def matrix(self, encoded: list[Any], rows: Rows = None) -> Any:
        blocks = [column.features.transform(part, rows) for column, part in zip(self.columns, encoded, strict=True)]
        return joined(self.columns, blocks)

    def scores(self, encoded: list[Any], task: Task, rows: Rows = None) -> np.ndarray:
        scores = self.model.scores(self.matrix(encoded, rows))
        return task.normalised(self.calibration.apply([scores]) if self.calibration else scores)

    def compacted(self) -> Self:
        """A copy that holds nothing that it does not predict with, such as pruned words."""
        columns = [replace(column, features=column.features.compacted()) for column in self.columns]
        return replace(self, columns=columns, model=self.model.compacted())
