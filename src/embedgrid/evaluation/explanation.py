"""What the report shows about a winner: its telling words, its confident mistakes and its learning curve."""

from typing import Any

import numpy as np
import polars as pl

from embedgrid.evaluation.folds import Folds
from embedgrid.evaluation.results import Result
from embedgrid.features.frequencies import document_frequencies
from embedgrid.inference.text_model import TextModel
from embedgrid.models.candidate import Candidate
from embedgrid.runtime.progress import progress
from embedgrid.runtime.threads import map_in_threads, one_blas_thread
from embedgrid.tasks.task import Training
from embedgrid.text.inputs import Inputs

_WORDS_TRIED = 5_000
_WORDS_SHOWN = 12
_MISTAKES_SHOWN = 20
_MAX_SAMPLE_ROWS = 40_000
_ENOUGH_HELD_OUT, _MAX_HELD_OUT = 500, 10_000


def explain(model: TextModel, result: Result, inputs: Inputs, training: Training) -> dict[str, Any]:
    """`inputs` and `training` are the rows that `result` was cross-validated on."""
    return {
        "telling_words": _telling_words(model, inputs, training),
        "mistakes": _mistakes(result, inputs),
        "learning_curve": _learning_curve(model, result, inputs, training),
    }


def _telling_words(model: TextModel, inputs: Inputs, training: Training) -> dict[str, list[str]]:
    """The common words that, alone, move the model most towards a class. This works for any kind of model."""
    rows = training.sample(_MAX_SAMPLE_ROWS)
    documents = model.members[0].columns[0].read(inputs.take(rows))
    frequencies = document_frequencies(documents.counts, None)
    is_slow = any(member.features.has_own_threads for member in model.members)
    common = np.argsort(-frequencies, kind="stable")[: _WORDS_TRIED // 10 if is_slow else _WORDS_TRIED]
    words = np.array(documents.tokens.words, dtype=object)[common]
    texts = pl.Series([*words, ""], dtype=pl.String)
    alone, nothing = np.split(
        model.scores(Inputs(lambda key: texts if key == "text" else _empty(inputs, key, texts))), [-1]
    )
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


def _empty(inputs: Inputs, key: str, like: pl.Series) -> pl.Series:
    column = inputs.column(key).clear(len(like))
    return column.fill_null("") if key.startswith("text") else column


def _mistakes(result: Result, inputs: Inputs) -> list[dict[str, Any]]:
    task, labels, predicted = result.task, result.validation.labels, result.validation.predicted
    confidence = task.confidence(task.probabilities(result.validation.scores), predicted)
    is_wrong = (labels != predicted).reshape(len(labels), -1).any(axis=1)
    wrong = np.flatnonzero(is_wrong & (result.validation.folds >= 0))
    rows = wrong[np.argsort(-confidence[wrong], kind="stable")[:_MISTAKES_SHOWN]]
    columns = {
        "place": inputs.column("place")[rows],
        "text": inputs.column("text")[rows],
        "label": task.labels(labels[rows]).tolist(),
        "predicted": task.labels(predicted[rows]).tolist(),
        "confidence": confidence[rows].tolist(),
    }
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _learning_curve(model: TextModel, result: Result, inputs: Inputs, training: Training) -> list[dict[str, float]]:
    """Refit on an eighth, a quarter and half of a fold's training rows. The stored predictions give the last point."""
    folds, random = Folds(result.validation.folds), np.random.default_rng(training.seed)
    used = range(len(folds))[-min(len(folds), -(-_ENOUGH_HELD_OUT // len(folds.held(0)))) :]
    splits = [(random.permutation(folds.rest(fold)), folds.held(fold)[:_MAX_HELD_OUT]) for fold in used]
    full = min(len(rest) for rest, _ in splits)
    largest = min(full // 2, _MAX_SAMPLE_ROWS)
    sizes = [size for size in (largest // 4, largest // 2, largest) if size >= max(2 * training.classes, 20)]
    if not sizes:
        return []
    rows = np.unique(np.concatenate([part for rest, held in splits for part in (rest[:largest], held)]))
    jobs = [(rows.searchsorted(rest[:size]), rows.searchsorted(held)) for size in sizes for rest, held in splits]
    taken = inputs.take(rows)
    by_member = [_refitted_scores(member, taken, training.of_rows(rows), jobs) for member in model.members]
    refitted = [model.decision.apply(model.combined(list(each))) for each in zip(*by_member, strict=True)]
    every = [*refitted, *(result.validation.predicted[held] for _, held in splits)]
    marks = [
        model.task.score(training.metric, training.labels[held], predicted)
        for predicted, (_, held) in zip(every, splits * (len(sizes) + 1), strict=True)
    ]
    means = np.reshape(marks, (-1, len(splits))).mean(axis=1)
    return [{"rows": size, "score": float(mean)} for size, mean in zip([*sizes, full], means, strict=True)]


def _refitted_scores(
    member: Candidate, inputs: Inputs, training: Training, jobs: list[tuple[np.ndarray, np.ndarray]]
) -> list[np.ndarray]:
    candidate, encoded = member.indexed(inputs)

    def refit(job: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        return candidate.fitted(encoded, training, job[0]).scores(encoded, training.task, job[1])

    with one_blas_thread():
        return list(progress(map_in_threads(refit, jobs), "learning curve", total=len(jobs)))
