"""A fitted model from raw text to labels: one candidate, or a blend of several."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from embedgrid.corpora.roles import TEXT, Column
from embedgrid.features.embedding import PooledVectors
from embedgrid.features.first_tokens import FirstTokens
from embedgrid.features.word_table import WordTable
from embedgrid.inference.answers import Answerer
from embedgrid.inference.familiarity import Familiarity
from embedgrid.inference.fitted_classifier import FittedClassifier
from embedgrid.inference.model_inputs import blank_rows, model_inputs
from embedgrid.inference.repeated_texts import RepeatedTexts
from embedgrid.inference.trained_rows import TrainedRows
from embedgrid.models.blend import Blend
from embedgrid.models.candidate import Candidate
from embedgrid.models.cbow import Cbow
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.threads import map_in_threads
from embedgrid.storage.components import Stored
from embedgrid.tasks.precision_curve import PrecisionCurve
from embedgrid.tasks.task import Decision, Task
from embedgrid.text.inputs import Inputs
from embedgrid.vectors.table import WordVectors

_BATCH_TEXTS = 6_500


@dataclass(eq=False, repr=False)
class TextModel(Stored, FittedClassifier):
    """Its methods take a column of texts, or a table that has the columns that it was trained on."""

    task: Task
    columns: list[Column]
    members: list[Candidate]
    decision: Decision
    blend: Blend | None = None
    # Only a model that is handed to the user has the rest, and none from embedgrid 0.1.
    repeated_texts: RepeatedTexts | None = None
    precision_curve: PrecisionCurve | None = None
    familiarity: Familiarity | None = None
    trained_rows: TrainedRows | None = None
    study_settings: dict[str, Any] = field(default_factory=dict)  # Its `metric`, `label` and `multi_label`.

    def __repr__(self) -> str:
        members = " + ".join(type(member.model).__name__ for member in self.members)
        return f"TextModel({members}, {len(self.task.classes):,} classes)"

    @property
    def classes(self) -> list[Any]:
        return self.task.typed_classes()

    @property
    def text_column(self) -> str | None:
        """Its name in the table that the model was trained on."""
        return self.columns[0].name

    @property
    def has_own_threads(self) -> bool:
        return any(member.features.has_own_threads for member in self.members)

    def predict(self, X: Any, precision: float | None = None) -> np.ndarray:
        """Each row's label. With `precision`, only those are answered of which at least that share will be right.

        A blank or declined text gets no label: an empty string, or None where labels are not strings.
        """
        inputs = model_inputs(X, self.columns)
        if precision is None:
            labels, missing = self.task.labels(self.decision.apply(self.scores(inputs))), self.is_blank(inputs)
        else:
            answers = Answerer(self, precision).answers_for(inputs)["prediction"]
            labels, missing = np.fromiter(answers, object), np.array([each is None for each in answers], bool)
        if missing.any():
            labels = labels.astype(object)
            labels[missing] = "" if self.task.is_exclusive and self.task.label_type == "string" else None
        return labels

    def predict_proba(self, X: Any) -> np.ndarray:
        """A row for each text and a column for each of `classes`."""
        return self.task.probabilities(self.scores(model_inputs(X, self.columns)))

    def answers(
        self, X: Any, precision: float | None = None, top: int | None = None, explain: bool = False
    ) -> dict[str, list[Any]]:
        """The columns that `embedgrid predict` adds with these options, each with a value or None for every row."""
        return Answerer(self, precision, top, explain).answers(X)

    def scores(self, inputs: Inputs) -> np.ndarray:
        """The calibrated scores, in the task's normalised form."""
        rows = len(inputs.column("text"))
        if rows <= _BATCH_TEXTS:
            return self._score_batch(inputs)
        batches = (slice(start, start + _BATCH_TEXTS) for start in range(0, rows, _BATCH_TEXTS))
        # A tokenizer that uses processes, or an encoder with threads of its own, takes the batches one at a time.
        tokenizers = [member.columns[0].tokenizer for member in self.members]
        alone = self.has_own_threads or any(each and not each.threaded for each in tokenizers)
        scored = map_in_threads(lambda batch: self._score_batch(inputs.take(batch)), batches, 1 if alone else None)
        return np.vstack(list(scored))

    def is_blank(self, inputs: Inputs) -> np.ndarray:
        return np.all([blank_rows(inputs.column(each.key)) for each in self.columns if each.role == TEXT], axis=0)

    def keep_encodings(self, inputs: Inputs) -> None:
        """Make the sentence vectors now, for rows that will be read more than once."""
        from embedgrid.features.encoders import SentenceEncoder

        for column in (column for member in self.members for column in member.columns):
            if isinstance(column.features, SentenceEncoder):
                documents = column.read(inputs)
                documents.encodings[column.features.key] = column.features.encode(documents)

    def combined(self, by_member: list[np.ndarray]) -> np.ndarray:
        return self.blend.scores(by_member, self.task) if self.blend else by_member[0]

    def neighbours(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The words nearest to `word` among the model's learned or stored word vectors, with their cosines."""
        for member in self.members:
            features, model = member.features, member.model
            if isinstance(features, FirstTokens) and isinstance(model, Cbow):
                return WordVectors(features.vocabulary_.words, model.table_).neighbours(word, count)
            if isinstance(features, PooledVectors) and isinstance(features.vectors, WordTable):
                return features.vectors.vectors.neighbours(word, count)
        raise InputError("this model has no word vectors; use one trained with model=cbow or features=embedding")

    def outside_classes(self) -> list[str]:
        """What `load_model` must be allowed to import."""
        return sorted({path for member in self.members for path in member.model.outside_classes()})

    def _score_batch(self, inputs: Inputs) -> np.ndarray:
        by_member = [member.scores(member.encode(inputs), self.task).astype(np.float64) for member in self.members]
        scores = self.task.normalised(self.combined(by_member))
        return self.repeated_texts.updated(scores, inputs.column("text")) if self.repeated_texts else scores
