"""The common words that, alone, move a model most towards each class. This works for any kind of model."""

import numpy as np
import polars as pl

from embedgrid.evaluation.refits import emptied
from embedgrid.features.frequencies import document_frequencies
from embedgrid.inference.text_model import TextModel
from embedgrid.tasks.task import Training
from embedgrid.text.inputs import Inputs

_WORDS_TRIED = 5_000
_WORDS_SHOWN = 12
_MOST_ROWS = 40_000


def telling_words(model: TextModel, inputs: Inputs, training: Training) -> dict[str, list[str]]:
    """They are words of the first text column."""
    rows = training.sample(_MOST_ROWS)
    documents = model.members[0].columns[0].read(inputs.take(rows))
    frequencies = document_frequencies(documents.counts, None)
    is_slow = any(member.features.has_own_threads for member in model.members)
    common = np.argsort(-frequencies, kind="stable")[: _WORDS_TRIED // 10 if is_slow else _WORDS_TRIED]
    words = np.array(documents.tokens.words, dtype=object)[common]
    texts = pl.Series([*words, ""], dtype=pl.String)
    columns = {column.key: emptied(inputs, column, len(texts)) for column in model.columns} | {"text": texts}
    alone, nothing = np.split(model.scores(Inputs.of(columns)), [-1])
    pull = alone - nothing
    pull -= pull.mean(axis=1, keepdims=True) * model.task.is_exclusive
    # A word that few of the class's texts use tells little, however hard it pulls.
    uses = (documents.counts[:, common] > 0).T @ model.task.indicators(training.labels[rows]).astype(np.float32)
    strength = pull * np.log1p(uses) ** 0.5
    best = np.argsort(-strength, axis=0, kind="stable")[:_WORDS_SHOWN]
    return {
        label: words[best[:, number][strength[best[:, number], number] > 1e-9]].tolist()
        for number, label in enumerate(model.task.classes)
    }
