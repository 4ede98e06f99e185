"""A fitted model from raw text to labels: one candidate, or a blend of several."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from embedgrid.features.embedding import PooledVectors
from embedgrid.features.first_tokens import FirstTokens
from embedgrid.features.word_table import WordTable
from embedgrid.models.blend import Blend
from embedgrid.models.candidate import Candidate
from embedgrid.models.cbow import Cbow
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.stored import Stored
from embedgrid.runtime.threads import map_in_threads
from embedgrid.text.columns import text_column
from embedgrid.text.documents import Documents
from embedgrid.vectors.table import WordVectors

_BATCH_TEXTS = 6_500


@dataclass(eq=False)
class TextModel(Stored):
    classes: list[str]
    members: list[Candidate]
    blend: Blend | None = None
    text_column: str | None = None  # In the file that it was trained on.

    def predict(self, texts: Any) -> np.ndarray:
        """Each text's label, as it was typed in the training data."""
        return np.array(self.classes, dtype=object)[self.log_probabilities(texts).argmax(axis=1)]

    def predict_proba(self, texts: Any) -> np.ndarray:
        """A row for each text and a column for each of `classes`."""
        return np.exp(self.log_probabilities(texts))

    def answers(self, texts: Any) -> dict[str, list[Any]]:
        """The columns that `embedgrid predict` adds, each with a value or None for every text."""
        probabilities = self.predict_proba(texts)
        return {
            "prediction": [self.classes[index] for index in probabilities.argmax(axis=1)],
            "confidence": probabilities.max(axis=1).astype(float).round(6).tolist(),
        }

    def log_probabilities(self, texts: Any) -> np.ndarray:
        column = text_column(texts)
        if len(column) <= _BATCH_TEXTS:
            return self._score_batch(column)
        batches = [column[start : start + _BATCH_TEXTS] for start in range(0, len(column), _BATCH_TEXTS)]
        # A tokenizer that uses processes, or an encoder with threads of its own, takes the batches one at a time.
        alone = any(member.features.library or not member.tokenizer.threaded for member in self.members)
        return np.vstack(list(map_in_threads(self._score_batch, batches, most=1 if alone else None)))

    def neighbours(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The words nearest to `word` among the model's learned or stored word vectors, with their cosines."""
        for member in self.members:
            features, model = member.features, member.model
            if isinstance(features, FirstTokens) and isinstance(model, Cbow):
                return WordVectors(features.vocabulary_.words, model.table_).neighbours(word, count)
            if isinstance(features, PooledVectors) and isinstance(features.vectors, WordTable):
                return features.vectors.vectors.neighbours(word, count)
        raise InputError("this model has no word vectors; use one trained with model=cbow or features=embedding")

    def _score_batch(self, texts: pl.Series) -> np.ndarray:
        # The members of a blend share a tokenizer.
        documents = Documents(texts, self.members[0].tokenizer)
        scores = [member.log_probabilities(member.features.encode(documents)) for member in self.members]
        return self.blend.log_probabilities(scores) if self.blend else scores[0]
